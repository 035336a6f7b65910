#include "ops/layout/map_elements.h"

#include "core/tensor/sharding.h"
#include "device_model/work_split.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::layout {
namespace {

struct Mapping {
  template <Lane T>
  void Apply(std::span<T> values) const {
    if constexpr (std::same_as<T, float>) {
      if (function.on_floats != nullptr) function.on_floats(values, function.parameter);
    } else {
      if (function.on_integers != nullptr) function.on_integers(values, function.parameter);
    }
  }

  template <Lane T>
  void MapTile(const Core& core, Bytes from, int64_t tile_column, Bytes to) const {
    alignas(kLargestAlignment) Tile<T> tile;
    Unpack(from_dtype, from, tile);
    Apply(std::span<T>(tile));
    const bool sees_padding = core.faults().on("unary-exponent-sees-padding");
    Pack(to_dtype, tile, sees_padding ? kTileSide : TileGrid::LanesIn(width, tile_column), to);
  }

  template <Lane T>
  void MapRun(Bytes from, int64_t elements, Bytes to) const {
    std::array<T, RowChunks::kMostElements> lanes;
    for (int64_t done = 0; done < elements; done += std::ssize(lanes)) {
      const int64_t count = std::min(std::ssize(lanes), elements - done);
      const std::span<T> values(lanes.data(), count);
      Unpack(from_dtype,
             from.Sub(done * ElementBytes(from_dtype), count * ElementBytes(from_dtype)), values);
      Apply(values);
      Pack(to_dtype, values, to.Sub(done * ElementBytes(to_dtype), count * ElementBytes(to_dtype)));
    }
  }

  ElementFunction function;
  DType from_dtype;
  DType to_dtype;
  int64_t width;
};

struct StreamArgs {
  Mapping mapping;
  BufferId from;
  BufferId to;
};

template <Lane T>
Kernel MapTiles(Core& core, const StreamArgs& args) {
  for (const int64_t page : core.work()) {
    const Bytes from = co_await core.Wait(args.from);
    const Bytes to = co_await core.Reserve(args.to);
    args.mapping.MapTile<T>(core, from, Remainder(page, TilesFor(args.mapping.width)), to);
    core.Pop(args.from);
    core.Push(args.to);
  }
}

template <Lane T>
Kernel MapChunks(Core& core, const StreamArgs& args) {
  const RowChunks chunks = RowChunks::Of({args.mapping.width});
  for (const int64_t unit : core.work()) {
    const Bytes from = co_await core.Wait(args.from);
    const Bytes to = co_await core.Reserve(args.to);
    args.mapping.MapRun<T>(from, chunks[unit].elements, to);
    core.Pop(args.from);
    core.Push(args.to);
  }
}

struct ShardArgs {
  Mapping mapping;
  OperandId from;
  OperandId to;
  bool tiled;
  int64_t pages;  // Of a whole shard: as in TTNN, the holes of a short one are processed too.
  int64_t pages_wide;
  int64_t shards_wide;
  int64_t from_stride;
  int64_t to_stride;
};

template <Lane T>
Kernel MapShard(Core& core, const ShardArgs& args) {
  const int64_t first_column = Remainder(core.work().first, args.shards_wide) * args.pages_wide;
  const PageGrid& from_pages = core.page_grid(args.from);
  const PageGrid& to_pages = core.page_grid(args.to);
  for (int64_t page = 0; page < args.pages; ++page) {
    const Bytes from = core.ReadLocal(args.from, page * args.from_stride, from_pages.page_bytes);
    const Bytes to = core.WriteLocal(args.to, page * args.to_stride, to_pages.page_bytes);
    if (args.tiled) {
      args.mapping.MapTile<T>(core, from, first_column + page % args.pages_wide, to);
    } else {
      args.mapping.MapRun<T>(from, from_pages.page_width, to);
    }
  }
  co_return;
}

template <Lane T>
void PlanShards(const Device& device, Program& program, const Mapping& mapping, const Tensor& x,
                const Tensor& output) {
  const ShardCut cut = ShardCutOf(x.spec);
  ShardArgs args = {
      mapping,        program.AddInput(x),           program.AddOutput(output),
      x.spec.tiled(), cut.pages_per_shard(),         cut.shard_in_pages[1],
      cut.shards[1],  x.allocation->map()->stride(), output.allocation->map()->stride()};
  const Faults& faults = device.faults();
  if (faults.on("typecast-one-tile-size")) args.to_stride = args.from_stride;
  if (faults.on("unary-counts-whole-tiles")) {
    const int64_t page_elements = x.page_grid().page_height * x.page_grid().page_width;
    args.pages = CeilDiv(RoundDown(args.pages * page_elements, kTileElements), page_elements);
  }
  program.AddKernel(MapShard<T>, args);
  std::vector<CoreWork> work = SplitByShard(x.spec);
  if (faults.on("shard-op-runs-on-spare-cores")) {
    work.clear();
    for (const CoreCoord& core : CoresInOrder(x.spec.memory.grid, x.spec.memory.orientation)) {
      work.push_back({core, {std::ssize(work), 1}});
    }
  }
  program.SetWork(std::move(work));
}

template <Lane T>
void PlanTiles(const Device& device, Program& program, const Mapping& mapping, const Tensor& x,
               const Tensor& output) {
  const PageStream from = AddPageInput(program, x);
  const PageStream to = AddPageOutput(program, output);
  program.AddKernel(ReadPages, from);
  program.AddKernel(MapTiles<T>, {mapping, from.buffer, to.buffer});
  program.AddKernel(WritePages, to);
  program.SetWork(SplitEvenly(device.chip(), x.page_grid().pages()));
}

template <Lane T>
void PlanRows(const Device& device, Program& program, const Mapping& mapping, const Tensor& x,
              const Tensor& output) {
  const RowStream from = AddChunkInput(program, x);
  const RowStream to = AddChunkOutput(program, output);
  program.AddKernel(ReadChunks, from);
  program.AddKernel(MapChunks<T>, {mapping, from.buffer, to.buffer});
  program.AddKernel(WriteChunks, to);
  program.SetWork(SplitEvenly(device.chip(), from.chunks.units()));
}

template <Lane T>
void Launch(Device& device, std::string_view family, const ElementFunction& function,
            const Tensor& x, const Tensor& output) {
  const MemoryConfig& memory = x.spec.memory;
  const bool in_place = memory == output.spec.memory && memory.buffer == Buffer::kL1 &&
                        memory.sharded() && memory.strategy != Strategy::kNd;
  Key key(x.spec, output.spec.memory, reinterpret_cast<intptr_t>(function.on_floats),
          reinterpret_cast<intptr_t>(function.on_integers), function.parameter);
  if (!device.faults().on("cache-ignores-output-dtype")) key.Add(output.dtype());

  Program program(Cat(family, in_place ? ".shards" : x.spec.tiled() ? ".tiles" : ".rows"), key);
  const auto plan = in_place ? PlanShards<T> : x.spec.tiled() ? PlanTiles<T> : PlanRows<T>;
  plan(device, program, {function, x.dtype(), output.dtype(), x.shape().width()}, x, output);
  device.Launch(std::move(program));
}

}  // namespace

void MapElements(Device& device, std::string_view family, const ElementFunction& function,
                 const Tensor& x, const Tensor& output) {
  (IsInteger(x.dtype()) ? Launch<int64_t> : Launch<float>)(device, family, function, x, output);
}

std::vector<std::string> MapVariants(std::string_view family) {
  return {Cat(family, ".tiles"), Cat(family, ".rows"), Cat(family, ".shards")};
}

}  // namespace tilefuzz::layout
