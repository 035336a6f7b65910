// matmul and linear on the device model: everything becomes a batch of tiled matrices.
#include <algorithm>
#include <optional>

#include "core/case/limits.h"
#include "ops/layout/convert.h"
#include "ops/matmul/multiply.h"
#include "ops/plan/device_op.h"

namespace tilefuzz::matmul {
namespace {

Dims Broadcast(const Dims& a, const Dims& b) {
  Dims result = a.Lifted(b.size());
  for (int i = -b.size(); i < 0; ++i) {
    Require(result[i] == b[i] || result[i] == 1 || b[i] == 1, a, " does not broadcast with ", b);
    if (b[i] != 1) result[i] = b[i];
  }
  return result;
}

Shape OutputShape(const DeviceCall& call) {
  const Shape& a = call.input(0).shape();
  const Shape& b = call.input(1).shape();
  Require(a.rank() > 0 && b.rank() > 0, "a matmul takes no scalar");
  Require(a.width() == b[std::max(b.rank() - 2, 0)], "cannot multiply ", a, " by ", b);
  const Dims a_batch = a.dims().Slice(0, a.rank() - 2);
  const Dims b_batch = b.dims().Slice(0, b.rank() - 2);
  if (call.faults().on("matmul-equal-batches-only")) {
    Require(a_batch == b_batch || a.planes() == 1 || b.planes() == 1, "the batches differ");
  }
  Dims dims = Broadcast(a_batch, b_batch);
  if (a.rank() > 1) dims.push_back(a[-2]);
  if (b.rank() > 1) dims.push_back(b[-1]);
  return Shape(call.Has(2) ? Broadcast(dims, call.input(2).shape().dims()) : dims);
}

// The shape of the output or the bias, with the dim of 1 that a vector factor takes away. A lone
// row needs none: tiles hold it as a matrix already.
Shape AsMatrices(const DeviceCall& call, const Shape& shape) {
  const int a_rank = call.input(0).shape().rank();
  const int b_rank = call.input(1).shape().rank();
  Dims dims = shape.dims().Lifted(1);
  if (a_rank > 1 && b_rank == 1) dims.push_back(1);
  if (a_rank == 1 && b_rank > 2) dims.Insert(dims.size() - 1, 1);
  return dims.size() > std::max(shape.rank(), 1) ? Shape(dims) : shape;
}

Tensor TiledAs(Device& device, const Tensor& x, const Shape& shape) {
  return layout::Tiled(device, layout::Reshaped(device, x, shape));
}

std::optional<ReuseBlocks> ReuseBlocksOf(const Args& args) {
  if (!args.HasConfig()) return std::nullopt;
  const auto field = [&](std::string_view name) -> const ArgValue& {
    const std::string key = Cat("program_config.", name);
    Require(args.Has(key), "the program config lacks ", name);
    return args.Value(key);
  };
  const auto size = [&](std::string_view name) { return std::get<int64_t>(field(name)); };
  const Dims& grid = std::get<Dims>(field("compute_with_storage_grid_size"));
  return ReuseBlocks{static_cast<int>(grid[0]), static_cast<int>(grid[1]), size("per_core_M"),
                     size("out_subblock_h"),    size("out_subblock_w"),    size("in0_block_w")};
}

Tensor Run(const DeviceCall& call) {
  for (const std::optional<Tensor>& input : call.inputs) {
    if (input) RequireFloat(*input);
  }
  const Shape shape = OutputShape(call);
  Require(CheckShapeLimits(shape));
  const TensorSpec spec = OutputSpec(call, {shape, call.input(0).dtype()});
  Device& device = call.device;
  if (shape.elements() == 0) return device.Allocate(spec);

  const Tensor a = layout::Tiled(device, call.input(0));
  const Shape& right = call.input(1).shape();
  const Tensor b = TiledAs(device, call.input(1), right.rank() == 1 ? Shape{right[0], 1} : right);
  std::optional<Tensor> bias;
  if (call.Has(2)) bias = TiledAs(device, call.input(2), AsMatrices(call, call.input(2).shape()));

  // What must be reshaped stays in float32 until then, so that it is rounded only once.
  const Shape matrices = AsMatrices(call, shape);
  const Tensor product =
      device.Allocate(matrices == shape ? spec : TensorSpec{matrices, DType::kFloat32});
  Multiply(device, a, b, bias, product, ReuseBlocksOf(call.args));
  return layout::Reshape(device, product, spec);
}

}  // namespace

DeviceFamily Plans() {
  return {{{"matmul", Run}, {"linear", Run}},
          {std::string(kMultiplyProgram), std::string(kReuseProgram)}};
}

}  // namespace tilefuzz::matmul
