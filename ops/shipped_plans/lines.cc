#include "ops/shipped_plans/lines.h"

#include "core/case/limits.h"
#include "ops/layout/convert.h"

namespace tilefuzz::shipped_plans {
namespace {

Tensor SwapWithLast(Device& device, const Tensor& x, int dim) {
  if (dim == x.shape().rank() - 1) return x;
  DeviceCall call = {.device = device, .inputs = {x}, .memory = MemoryConfig()};
  call.args.Set("dims", Dims{dim, -1});
  return RunOp("transpose", call)[0];
}

LineOperand WithScratch(Program& program, RowPort port, const Tensor& lines) {
  const int64_t bytes = RowChunks::Of(lines.shape()).PageBytes(lines.dtype());
  return {port, program.AddCircularBuffer(bytes, 1), lines.dtype(), lines.shape().width()};
}

}  // namespace

TensorSpec SpecLikeInput(const DeviceCall& call, const Shape& shape, DType dtype) {
  Require(CheckShapeLimits(shape));
  const TensorSpec& x = call.input(0).spec;
  return OutputSpec(call, {shape, dtype, x.layout, x.memory});
}

Tensor LinesOf(Device& device, const Tensor& x, int dim, DType dtype) {
  Require(x.shape().rank() > 0 && x.shape().elements() > 0,
          "the op takes no scalar and no empty tensor");
  return SwapWithLast(device, layout::Convert(device, x, {x.shape(), dtype, Layout::kRowMajor}),
                      dim);
}

Tensor AllocateLines(Device& device, const Tensor& output, int dim, DType dtype) {
  Shape shape = output.shape();
  std::swap(shape[dim], shape[-1]);
  return device.Allocate({shape, dtype, Layout::kRowMajor});
}

void StoreLines(Device& device, const Tensor& lines, int dim, const Tensor& output) {
  layout::ConvertInto(device, SwapWithLast(device, lines, dim), output);
}

LineOperand AddLineInput(Program& program, const Tensor& lines) {
  return WithScratch(program, AddRowInput(program, lines), lines);
}

LineOperand AddLineOutput(Program& program, const Tensor& lines) {
  return WithScratch(program, AddRowOutput(program, lines), lines);
}

}  // namespace tilefuzz::shipped_plans
