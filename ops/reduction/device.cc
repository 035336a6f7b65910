// The reductions on the device model. One program reduces any set of dims, so a total stays in
// float32 until it is packed. It leaves each reduced dim at size 1, and a reshape drops them.
#include "device_model/work_split.h"
#include "ops/layout/convert.h"
#include "ops/plan/device_op.h"
#include "ops/reduction/reducers.h"

namespace tilefuzz::reduction {
namespace {

// As in TTNN, programs see a tensor of at least this rank.
constexpr int kKernelRank = 4;

struct Compute {
  template <typename Reducer>
  static Compute Of() {
    return {ReduceGroups<Reducer>, Reducer::kSweeps};
  }

  Kernel (*kernel)(Core&, const ReduceArgs&) = nullptr;
  int sweeps = 0;
};

struct Reduction {
  std::string_view name;
  Compute on_floats;
  Compute on_integers;          // With no kernel if they are refused.
  bool needs_elements = false;  // It has no result for an empty line.
};

// Counted from the front. A scalar's dim 0 is accepted, but there is nothing to reduce.
Dims ReducedAxes(const Dims& dims, int rank) {
  Dims axes;
  for (const int64_t dim : dims) {
    const int axis = DimFromFront(dim, rank);
    Require(std::ranges::count(axes, axis) == 0, "dim ", axis, " is reduced twice");
    axes.push_back(axis);
  }
  return rank == 0 ? Dims() : axes;
}

Shape ReducedShape(const Faults& faults, const Tensor& x, const Dims& axes, bool keepdim) {
  const int rank = x.shape().rank();
  const Dims sizes =
      faults.on("reduce-shape-from-padding") ? x.padded_shape().dims() : x.shape().dims();
  Dims dims;
  for (int i = 0; i < rank; ++i) {
    const bool reduced = std::ranges::count(axes, i) > 0;
    if (keepdim || !reduced) dims.push_back(reduced ? 1 : sizes[i - rank]);
  }
  return Shape(dims);
}

// Of the program's result, in which the reduced dims are kept.
PaddedShape ReducedPaddedShape(const Faults& faults, const Tensor& x, const Dims& axes) {
  PaddedShape padded = x.padded_shape();
  for (int i = -x.shape().rank(); i < 0; ++i) {
    if (std::ranges::count(axes, i + x.shape().rank()) > 0) {
      padded[i] = i >= -2 ? kTileSide : 1;
    } else if (faults.on("reduce-pads-from-logical")) {
      padded[i] = x.shape()[i];
    }
  }
  return padded;
}

TileGroups GroupsOf(const Faults& faults, const Shape& shape, const Dims& axes) {
  const bool lifts = axes.size() <= 1 || !faults.on("reduce-lifts-single-axis-only");
  const Shape lifted(lifts ? shape.dims().Lifted(kKernelRank) : shape.dims());
  Dims along = Dims::Filled(lifted.rank(), 0);
  for (const int64_t axis : axes) along[axis + std::max(kKernelRank - shape.rank(), 0)] = 1;
  return TileGroups::Of(lifted, along);
}

std::string VariantOf(const TileGroups& groups) {
  if (groups.along_width) return groups.along_height ? "reduce.hw" : "reduce.w";
  return groups.along_height ? "reduce.h" : "reduce.outer";
}

// `x` is tiled, and `result` has a tile for each group.
void Launch(Device& device, const Reduction& op, const Tensor& x, const Dims& axes,
            const Tensor& result) {
  const Faults& faults = device.faults();
  const TileGroups groups = GroupsOf(faults, x.shape(), axes);
  const bool in_shards = GroupsLieInShards(groups, x.spec);
  const Dims keyed_dims =
      faults.on("reduce-key-on-padded-shape") ? x.padded_shape().dims() : x.shape().dims();
  Program program(in_shards ? "reduce.shards" : VariantOf(groups),
                  Key(op.name, axes, x.shape().rank(), keyed_dims, x.dtype(), x.spec.memory,
                      result.padded_shape().dims(), result.dtype(), result.spec.memory));

  int64_t line_elements = 1;
  for (const int64_t axis : axes) line_elements *= x.shape()[axis];
  const Compute& compute = IsInteger(x.dtype()) ? op.on_integers : op.on_floats;
  const PageStream from = AddPageInput(program, x);
  const PageStream to = AddPageOutput(program, result);
  program.AddKernel(in_shards ? ReadGroupsInShard : ReadGroups, {from, groups, compute.sweeps});
  program.AddKernel(compute.kernel,
                    {groups, line_elements, x.dtype(), result.dtype(), from.buffer, to.buffer});
  program.AddKernel(WritePages, to);
  program.SetWork(in_shards ? SplitGroupsByShard(groups, x.spec)
                            : SplitEvenly(device.chip(), groups.count));
  device.Launch(std::move(program));
}

// `natural` is the output if the step asks for nothing.
Tensor Reduce(const DeviceCall& call, const Reduction& op, const Dims& axes,
              const TensorSpec& natural) {
  Device& device = call.device;
  if (op.on_integers.kernel == nullptr) RequireFloat(call.input(0));
  for (const int64_t axis : axes) {
    Require(!op.needs_elements || call.input(0).shape()[axis] > 0, op.name,
            " has no result along dim ", axis, ", which is empty");
  }
  const TensorSpec spec = OutputSpec(call, natural);
  if (spec.shape.elements() == 0) return device.Allocate(spec);

  const Tensor x = layout::Tiled(device, call.input(0));
  const Shape kept = ReducedShape(call.faults(), call.input(0), axes, /*keepdim=*/true);
  const bool same_tiles =
      spec.tiled() && kept.height() == spec.shape.height() && kept.width() == spec.shape.width();
  const DType exact_dtype = IsInteger(natural.dtype) ? natural.dtype : DType::kFloat32;
  Tensor result = device.Allocate(same_tiles ? spec : TensorSpec{kept, exact_dtype});
  Launch(device, op, x, axes, result);
  const Tensor totals = View(result, kept, ReducedPaddedShape(call.faults(), x, axes));
  if (same_tiles) return result;
  return layout::Reshape(device, totals, spec);
}

DeviceOp ToDeviceOp(const Reduction& op) {
  return {op.name, [op](const DeviceCall& call) {
            const Tensor& x = call.input(0);
            const Dims axes = ReducedAxes(call.args.List("dim"), x.shape().rank());
            const Shape shape = ReducedShape(call.faults(), x, axes, call.args.Bool("keepdim"));
            return Reduce(call, op, axes, {shape, x.dtype(), Layout::kTile, x.spec.memory});
          }};
}

Tensor RunArgMax(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  Dims axes;
  for (int i = 0; i < x.shape().rank(); ++i) axes.push_back(i);
  if (call.args.Has("dim")) axes = ReducedAxes({call.args.Int("dim")}, x.shape().rank());
  Shape shape = ReducedShape(call.faults(), x, axes, call.args.Bool("keepdim"));
  if (call.faults().on("argmax-keeps-rank-4")) shape = Shape(shape.dims().Lifted(kKernelRank));
  return Reduce(call,
                {"argmax", Compute::Of<ArgMax<float>>(), Compute::Of<ArgMax<int64_t>>(), true},
                axes, {shape, DType::kUint32, Layout::kRowMajor, x.spec.memory});
}

}  // namespace

DeviceFamily Plans() {
  return {{
              ToDeviceOp({"sum", Compute::Of<Sum<float>>(), Compute::Of<Sum<int64_t>>()}),
              ToDeviceOp({"mean", Compute::Of<Mean>()}),
              ToDeviceOp({"max", Compute::Of<Max<float>>(), Compute::Of<Max<int64_t>>(), true}),
              ToDeviceOp({"min", Compute::Of<Min<float>>(), Compute::Of<Min<int64_t>>(), true}),
              ToDeviceOp({"prod", Compute::Of<Product>()}),
              ToDeviceOp({"var", Compute::Of<Variance>()}),
              ToDeviceOp({"std", Compute::Of<Deviation>()}),
              {"argmax", RunArgMax},
          },
          {"reduce.w", "reduce.h", "reduce.hw", "reduce.outer", "reduce.shards"}};
}

}  // namespace tilefuzz::reduction
