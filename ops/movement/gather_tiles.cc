// A gather of whole tiles. They are unpacked only to be transposed, padded or converted.
#include <algorithm>

#include "device_model/work_split.h"
#include "ops/movement/gather.h"
#include "ops/plan/pages.h"

namespace tilefuzz::movement {
namespace {

struct TileArgs {
  bool transposes() const { return height.source_dim == -1; }

  Units units;
  Axis height;  // In elements.
  Axis width;
  DType from_dtype;
  DType to_dtype;
  PageStream from;
  PageStream to;
};

// For a tile that is all fill, a page is passed on unread.
Kernel ReadTiles(Core& core, const TileArgs& args) {
  for (Walk walk = Walk::OfReader(args.units, core.work()); !walk.done(); walk.Advance()) {
    const Bytes page = co_await core.Reserve(args.from.buffer);
    if (const int64_t tile = walk.Source(); tile != Axis::kFill) {
      core.Read(args.from.operand, tile, page.First(TileBytes(args.from_dtype)));
    }
    core.Push(args.from.buffer);
  }
}

// The core's work is the planes of its own shard.
Kernel ReadOwnTiles(Core& core, const TileArgs& args) {
  for (Walk walk = Walk::OfReader(args.units, core.work()); !walk.done(); walk.Advance()) {
    const Bytes page = co_await core.Reserve(args.from.buffer);
    const int64_t offset = (walk.Source() - core.work().first) * page.size();
    page.CopyFrom(core.ReadLocal(args.from.operand, offset, TileBytes(args.from_dtype)));
    core.Push(args.from.buffer);
  }
}

template <Lane T>
void Transpose(Tile<T>& tile) {
  for (int64_t row = 1; row < kTileSide; ++row) {
    for (int64_t column = 0; column < row; ++column) {
      std::swap(tile[row * kTileSide + column], tile[column * kTileSide + row]);
    }
  }
}

// How many lanes of the n-th tile along an axis come before the fill that ends it.
int64_t LanesBeforeFill(const Axis& axis, int64_t n) {
  return TileGrid::LanesIn(axis.before + axis.count, n);
}

template <Lane T>
void RepackTile(const TileArgs& args, const Walk& walk, Bytes from, Bytes to) {
  Tile<T> tile;
  const auto fill = static_cast<T>(args.units.gather.fill);
  if (walk.Source() == Axis::kFill) {
    tile.fill(fill);
  } else {
    Unpack(args.from_dtype, from, tile);
    if (args.transposes()) Transpose(tile);
    FillPadding(tile, LanesBeforeFill(args.height, walk.position(-2)),
                LanesBeforeFill(args.width, walk.position(-1)), fill);
  }
  Pack(args.to_dtype, tile, TileGrid::LanesIn(args.width.size, walk.position(-1)), to);
}

template <Lane T>
Kernel RepackTiles(Core& core, const TileArgs& args) {
  for (Walk walk(args.units, core.work()); !walk.done(); walk.Advance()) {
    const Bytes from = co_await core.Wait(args.from.buffer);
    const Bytes to = co_await core.Reserve(args.to.buffer);
    RepackTile<T>(args, walk, from, to);
    core.Pop(args.from.buffer);
    core.Push(args.to.buffer);
  }
}

Kernel WriteTiles(Core& core, const TileArgs& args) {
  for (Walk walk(args.units, core.work()); !walk.done(); walk.Advance()) {
    const Bytes page = co_await core.Wait(args.to.buffer);
    core.Write(args.to.operand, walk.Destination(), page.First(TileBytes(args.to_dtype)));
    core.Pop(args.to.buffer);
  }
}

bool HoldsWholePlanes(const Faults& faults, const Tensor& x) {
  const MemoryConfig& memory = x.spec.memory;
  return memory.buffer == Buffer::kL1 && memory.strategy == Strategy::kHeight &&
         (faults.on("transpose-rounds-planes-down") ||
          Remainder(memory.shard_shape[0], x.padded_shape().height()) == 0);
}

std::vector<CoreWork> SplitByPlanesOfShards(const Tensor& x) {
  const TileGrid grid = TileGrid::Of(x.shape());
  const int64_t planes_each = FloorDiv(x.spec.memory.shard_shape[0], x.padded_shape().height());
  const int64_t tiles_each = std::min(planes_each, grid.planes) * grid.tiles_high * grid.tiles_wide;
  return SplitByShard(x.spec, tiles_each, grid.tiles());
}

}  // namespace

void GatherTiles(Device& device, std::string_view family, const Gather& gather, const Tensor& x,
                 const Tensor& output) {
  const bool transposes = !gather.KeepsRows();
  const bool local = transposes && gather.KeepsOuterDims() && HoldsWholePlanes(device.faults(), x);
  const bool repacks =
      transposes || x.dtype() != output.dtype() || std::ranges::any_of(gather.axes(), &Axis::pads);

  Program program(Cat(family, local ? ".shards" : ".tiles"),
                  Key(x.spec, output.spec, gather.key()));
  const PageStream from = AddPageInput(program, x);
  const PageStream to =
      repacks ? AddPageOutput(program, output) : PageStream{program.AddOutput(output), from.buffer};
  const TileArgs args = {Units::Tiles(gather, x.shape(), output.shape()),
                         gather[-2],
                         gather[-1],
                         x.dtype(),
                         output.dtype(),
                         from,
                         to};
  program.AddKernel(local ? ReadOwnTiles : ReadTiles, args);
  if (repacks) {
    program.AddKernel(IsInteger(x.dtype()) ? RepackTiles<int64_t> : RepackTiles<float>, args);
  }
  program.AddKernel(WriteTiles, args);
  program.SetWork(local ? SplitByPlanesOfShards(x)
                        : SplitEvenly(device.chip(), args.units.count()));
  device.Launch(std::move(program));
}

}  // namespace tilefuzz::movement
