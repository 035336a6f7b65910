// The movement ops on the device model. Most only describe a gather.
#include <algorithm>
#include <bit>

#include "core/case/limits.h"
#include "core/tensor/number_format.h"
#include "ops/layout/through_rows.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"

namespace tilefuzz::movement {
namespace {

// Of an output that is like the input in all but its shape.
TensorSpec SpecWithShape(const DeviceCall& call, const Shape& shape) {
  Require(CheckShapeLimits(shape));
  TensorSpec spec = call.input(0).spec;
  spec.shape = shape;
  return OutputSpec(call, spec);
}

Tensor RunGather(const DeviceCall& call, std::string_view family, const Gather& gather, int rank) {
  Device& device = call.device;
  const Tensor& x = call.input(0);
  const TensorSpec spec = SpecWithShape(call, Shape(gather.sizes().Slice(gather.rank() - rank)));
  const bool in_order = std::ranges::is_sorted(gather.axes(), {}, &Axis::source_dim);
  if (in_order && spec.shape == x.shape()) return layout::Convert(device, x, spec);

  Tensor output = device.Allocate(spec);
  if (spec.shape.elements() == 0) return output;
  if (spec.tiled() && gather.KeepsTiles()) {
    GatherTiles(device, family, gather, x, output);
    return output;
  }
  layout::ThroughRows(device, x.dtype(), output, [&](const Tensor& rows) {
    const auto move = gather.KeepsRows() ? GatherRows : GatherBlocks;
    move(device, family, gather, layout::RowMajor(device, x), rows);
  });
  return output;
}

// `gather` is a permutation of the input's dims.
Tensor RunPermutation(const DeviceCall& call, const Gather& gather) {
  const bool transposes_planes = gather.KeepsOuterDims() && !gather.KeepsRows();
  return RunGather(call, transposes_planes ? "transpose" : "permute", gather,
                   call.input(0).shape().rank());
}

// Counted from the end, as a gather has it.
int DimFromEnd(int64_t dim, int rank) { return DimFromFront(dim, rank) - std::max(rank, 1); }

Tensor RunPermute(const DeviceCall& call) {
  const Dims& dims = call.args.List("dims");
  const int rank = call.input(0).shape().rank();
  Require(dims.size() == rank, "dims must have ", rank, " entries, not ", dims.size());
  const Gather whole(call.input(0).shape());
  Gather gather = whole;
  for (int dim = -rank; dim < 0; ++dim) gather[dim] = whole[DimFromEnd(dims[dim], rank)];
  Require(std::ranges::is_permutation(gather.axes(), whole.axes(), {}, &Axis::source_dim,
                                      &Axis::source_dim),
          "dims names a dim twice");
  return RunPermutation(call, gather);
}

Tensor RunTranspose(const DeviceCall& call) {
  const Dims& dims = call.args.List("dims");
  const int rank = call.input(0).shape().rank();
  Require(dims.size() == 2, "dims must be a pair");
  Gather gather(call.input(0).shape());
  std::swap(gather[DimFromEnd(dims[0], rank)], gather[DimFromEnd(dims[1], rank)]);
  return RunPermutation(call, gather);
}

Tensor RunSqueeze(const DeviceCall& call) {
  Shape shape = call.input(0).shape();
  const int dim = DimFromFront(call.args.Int("dim"), shape.rank());
  if (shape.rank() > 0 && shape[dim] == 1) shape.dims().Erase(dim);
  return layout::Reshape(call.device, call.input(0), SpecWithShape(call, shape));
}

Tensor RunUnsqueeze(const DeviceCall& call) {
  Shape shape = call.input(0).shape();
  shape.dims().Insert(DimFromFront(call.args.Int("dim"), shape.rank() + 1), 1);
  return layout::Reshape(call.device, call.input(0), SpecWithShape(call, shape));
}

Tensor RunExpand(const DeviceCall& call) {
  const Shape& shape = call.input(0).shape();
  const Dims& sizes = call.args.List("shape");
  Require(sizes.size() >= shape.rank(), "expand cannot lower the rank");
  Gather gather(Shape(shape.dims().Lifted(sizes.size())));
  for (int dim = -sizes.size(); dim < 0; ++dim) {
    Axis& axis = gather[dim];
    if (sizes[dim] == axis.size || (sizes[dim] == -1 && dim >= -shape.rank())) continue;
    Require(axis.size == 1 && sizes[dim] >= 0, "a dim of ", axis.size, " cannot become ",
            sizes[dim]);
    axis.size = sizes[dim];
    axis.period = 1;
  }
  return RunGather(call, "expand", gather, sizes.size());
}

Tensor RunRepeat(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  const Dims repeats = call.args.List("repeats").Lifted(x.shape().rank());
  const Dims dims = x.shape().dims().Lifted(repeats.size());
  const Dims periods = call.faults().on("repeat-copies-padding")
                           ? x.padded_shape().dims().Lifted(repeats.size())
                           : dims;
  Gather gather((Shape(dims)));
  for (int dim = -repeats.size(); dim < 0; ++dim) {
    Require(repeats[dim] >= 0, "a dim cannot be repeated ", repeats[dim], " times");
    gather[dim].period = periods[dim];
    gather[dim].size = repeats[dim] == 0 ? 0 : (repeats[dim] - 1) * periods[dim] + dims[dim];
  }
  return RunGather(call, "repeat", gather, repeats.size());
}

void Cut(Axis& axis, int64_t begin, int64_t end, int64_t step) {
  if (begin < 0) begin += axis.size;
  if (end < 0) end += axis.size;
  Require(0 <= begin && begin <= end && end <= axis.size, "elements ", begin, " to ", end,
          " are not within a dim of ", axis.size);
  Require(step >= 1, "a step must be positive, not ", step);
  axis.size = CeilDiv(end - begin, step);
  axis.start = begin;
  axis.step = step;
}

Tensor RunSlice(DeviceCall call) {
  const Tensor& x = call.input(0);
  const int rank = x.shape().rank();
  const Dims& begin = call.args.List("begin");
  const Dims& end = call.args.List("end");
  const Dims& step = call.args.List("step");
  Require(begin.size() == rank && end.size() == rank && step.size() == rank,
          "begin, end and step must each have ", rank, " entries");
  Gather gather(x.shape());
  for (int dim = -rank; dim < 0; ++dim) Cut(gather[dim], begin[dim], end[dim], step[dim]);

  const Faults& faults = call.faults();
  if (faults.on("slice-reverses-outer-starts")) {
    for (int a = 0, b = rank - 3; a < b; ++a, --b) std::swap(gather[a].start, gather[b].start);
  }
  gather.skips_to_next_plane = !faults.on("slice-loses-row-skip");
  if (faults.on("slice-buffers-whole-row")) gather.chunk_elements = gather[-1].size;
  if (faults.on("slice-keeps-shard-shape") && !call.memory && x.spec.memory.sharded()) {
    call.memory = x.spec.memory;
  }
  return RunGather(call, "slice", gather, rank);
}

double FillValue(const Faults& faults, DType dtype, double value) {
  if (faults.on("pad-fill-as-bfloat16-pair") && dtype == DType::kFloat32) {
    const uint32_t half = ToBfloat16(static_cast<float>(value));
    return std::bit_cast<float>(half << 16 | half);
  }
  return RoundTo(RowMajorDType(dtype), value);
}

Tensor RunPad(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  const int rank = x.shape().rank();
  const Pairs& padding = call.args.PairList("padding");
  Require(std::ssize(padding) == rank, "padding must have ", rank, " pairs, not ", padding.size());
  const Dims grown =
      call.faults().on("pad-grows-padded-shape") ? x.padded_shape().dims() : x.shape().dims();
  Gather gather(x.shape());
  gather.fill = FillValue(call.faults(), x.dtype(), call.args.Number("value"));
  for (int dim = -rank; dim < 0; ++dim) {
    const auto [before, after] = padding[dim + rank];
    Require(before >= 0 && after >= 0, "padding cannot be negative");
    if (before + after == 0) continue;
    gather[dim].before = before;
    gather[dim].count = x.shape()[dim];
    gather[dim].size = before + grown[dim] + after;
  }
  return RunGather(call, "pad", gather, rank);
}

}  // namespace

DeviceFamily Plans() {
  return {{{"permute", RunPermute},
           {"transpose", RunTranspose},
           {"squeeze", RunSqueeze, HostInputs::kRoundTrip},
           {"unsqueeze", RunUnsqueeze, HostInputs::kRoundTrip},
           {"expand", RunExpand},
           {"repeat", RunRepeat},
           {"slice", RunSlice},
           {"pad", RunPad, HostInputs::kRoundTrip},
           {"concat", RunConcat}},
          {"permute.tiles", "permute.rows", "permute.blocks", "transpose.tiles", "transpose.shards",
           "transpose.blocks", "expand.tiles", "expand.rows", "repeat.tiles", "repeat.rows",
           "slice.tiles", "slice.rows", "pad.tiles", "pad.rows", "concat.tiles", "concat.rows",
           "concat.shards"}};
}

}  // namespace tilefuzz::movement
