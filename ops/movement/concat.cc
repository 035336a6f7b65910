#include "ops/movement/concat.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "device_model/work_split.h"
#include "ops/layout/through_rows.h"
#include "ops/movement/gather.h"

namespace tilefuzz::movement {
namespace {

// An input that is not empty, and where it goes.
struct Part {
  Tensor x;
  Gather gather;
};

// A shard is copied in equal runs, into a shard of the output on the same core.
struct ShardArgs {
  OperandId from;
  OperandId to;
  int64_t runs;
  int64_t run_bytes;
  int64_t from_pitch;
  int64_t to_pitch;
  int64_t to_offset;
};

Kernel CopyOwnShard(Core& core, const ShardArgs& args) {
  for (int64_t run = 0; run < args.runs; ++run) {
    core.WriteLocal(args.to, args.to_offset + run * args.to_pitch, args.run_bytes)
        .CopyFrom(core.ReadLocal(args.from, run * args.from_pitch, args.run_bytes));
  }
  co_return;
}

// Of one row of pages in a shard.
int64_t ShardPitch(const Tensor& tensor) {
  return ShardCutOf(tensor.spec).shard_in_pages[1] * tensor.allocation->map()->stride();
}

// A run is one plane of a width shard.
void PlanAlongHeight(const Faults& faults, const Part& part, const Tensor& output,
                     ShardArgs& args) {
  const int64_t page_height = output.page_grid().page_height;
  args.runs = output.shape().planes();
  args.run_bytes = CeilDiv(part.x.shape().height(), page_height) * ShardPitch(part.x);
  args.from_pitch = args.run_bytes;
  args.to_pitch = CeilDiv(output.shape().height(), page_height) * ShardPitch(output);
  args.to_offset = part.gather[-2].origin / page_height * ShardPitch(output);
  if (faults.on("concat-appends-whole-shards")) {
    args.to_pitch = args.from_pitch;
    args.to_offset *= args.runs;
  }
}

// A run is one row of pages of a height shard.
void PlanAlongWidth(const Part& part, const Tensor& output, ShardArgs& args) {
  const auto bytes_of = [&](int64_t columns) {
    return output.spec.tiled() ? TilesFor(columns) * output.allocation->map()->stride()
                               : columns * ElementBytes(output.dtype());
  };
  args.runs = ShardCutOf(output.spec).shard_in_pages[0];
  args.run_bytes = bytes_of(part.x.shape().width());
  args.from_pitch = ShardPitch(part.x);
  args.to_pitch = ShardPitch(output);
  args.to_offset = bytes_of(part.gather[-1].origin);
}

void CopyShards(Device& device, const Part& part, int dim, const Tensor& output) {
  Program program("concat.shards", Key(part.x.spec, output.spec, part.gather.key(), dim));
  ShardArgs args = {program.AddInput(part.x), program.AddOutput(output)};
  const int rank = output.shape().rank();
  if (dim + rank == (device.faults().on("concat-tests-axis-2") ? 2 : rank - 2)) {
    PlanAlongHeight(device.faults(), part, output, args);
  } else {
    PlanAlongWidth(part, output, args);
  }
  program.AddKernel(CopyOwnShard, args);
  program.SetWork(SplitByShard(output.spec));
  device.Launch(std::move(program));
}

// Whether every shard spans `dim`, which counts from the end, so that parts can meet in it.
bool ShardsSpan(const MemoryConfig& memory, int dim) {
  return (dim == -1 && memory.strategy == Strategy::kHeight) ||
         (dim == -2 && memory.strategy == Strategy::kWidth);
}

bool StaysOnItsCores(const TensorSpec& x, int dim, const TensorSpec& output) {
  if (x.memory.buffer != Buffer::kL1 || !ShardsSpan(x.memory, dim) ||
      !ShardsSpan(output.memory, dim)) {
    return false;
  }
  MemoryConfig grown = x.memory;
  grown.shard_shape[dim] = output.memory.shard_shape[dim];
  return grown == output.memory && x.layout == output.layout && x.dtype == output.dtype;
}

// The first input's spec, with shards that grow along with the tensor.
TensorSpec JoinedSpec(const DeviceCall& call, int dim) {
  TensorSpec spec = call.input(0).spec;
  spec.shape[dim] = 0;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    Shape rest = call.input(i).shape();
    Require(rest.rank() == spec.shape.rank(), "the inputs differ in rank");
    Require(call.input(i).dtype() == spec.dtype, "the inputs differ in dtype");
    const int64_t size = std::exchange(rest[dim], spec.shape[dim]);
    Require(rest == spec.shape, "the inputs differ in a dim that is not joined");
    spec.shape[dim] += size;
  }
  Require(CheckShapeLimits(spec.shape));
  if (ShardsSpan(spec.memory, dim)) spec.memory.shard_shape[dim] = SmallestShardShape(spec)[dim];
  return spec;
}

std::vector<Part> PartsOf(const DeviceCall& call, int dim) {
  std::vector<Part> parts;
  int64_t origin = 0;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const Tensor& x = call.input(i);
    if (x.shape().elements() == 0) continue;
    parts.push_back({x, Gather(x.shape())});
    parts.back().gather[dim].origin = origin;
    origin += x.shape()[dim];
  }
  return parts;
}

// If `joined` is row-major it has the parts' dtype, and if it is tiled the parts keep tiles.
void Join(Device& device, std::span<const Part> parts, int dim, const Tensor& joined) {
  for (const Part& part : parts) {
    if (StaysOnItsCores(part.x.spec, dim, joined.spec)) {
      CopyShards(device, part, dim, joined);
    } else if (joined.spec.tiled()) {
      GatherTiles(device, "concat", part.gather, layout::Tiled(device, part.x), joined);
    } else {
      GatherRows(device, "concat", part.gather, layout::RowMajor(device, part.x), joined);
    }
  }
}

}  // namespace

Tensor RunConcat(const DeviceCall& call) {
  const Tensor& first = call.input(0);
  const int rank = first.shape().rank();
  Require(rank > 0, "scalars cannot be joined");
  const int dim = DimFromFront(call.args.Int("dim"), rank) - rank;
  Tensor output = call.device.Allocate(OutputSpec(call, JoinedSpec(call, dim)));

  const std::vector<Part> parts = PartsOf(call, dim);
  const auto join = [&](const Tensor& joined) { Join(call.device, parts, dim, joined); };
  if (output.spec.tiled() && std::ranges::all_of(parts, &Gather::KeepsTiles, &Part::gather)) {
    join(output);
  } else {
    layout::ThroughRows(call.device, first.dtype(), output, join);
  }
  return output;
}

}  // namespace tilefuzz::movement
