#include "ops/conv/operands.h"

#include "device_model/host_transfer.h"
#include "ops/layout/convert.h"

namespace tilefuzz::conv {
namespace {

Tensor PreparePixels(const DeviceCall& call, const Geometry& geometry, Layout layout) {
  Device& device = call.device;
  Tensor x = call.input(0);
  if (x.spec.memory.on_host()) x = MoveAcrossHost(device, x, {});
  const Shape flat = {geometry.input_pixels(), geometry.input_channels};
  if (layout == Layout::kRowMajor) {
    return layout::Reshaped(device, layout::RowMajor(device, x), flat);
  }
  x = layout::Tiled(device, layout::Reshaped(device, x, flat));
  if (call.faults().on("conv-pads-input-channels-only")) x.spec.shape[1] = x.padded_shape()[1];
  return x;
}

// From [outputs, inputs, taps] to [taps * inputs, outputs].
Tensor PrepareMatrix(Device& device, const Tensor& parameter, int64_t inputs, int64_t taps,
                     Layout layout) {
  const int64_t outputs = parameter.shape().elements() / (inputs * taps);
  HostTensor matrix = {{taps * inputs, outputs}};
  if (!device.shapes_only()) {
    const HostTensor given = Download(parameter).unpacked();
    matrix.values.resize(given.values.size());
    for (int64_t row = 0; row < taps * inputs; ++row) {
      const int64_t first = row % inputs * taps + row / inputs;
      for (int64_t output = 0; output < outputs; ++output) {
        matrix.values[row * outputs + output] = given.values[first + output * inputs * taps];
      }
    }
  }
  // A block float would be rounded again in its new blocks.
  const TensorSpec spec = {matrix.shape, RowMajorDType(parameter.dtype()), layout};
  return Upload(device, spec, std::move(matrix));
}

}  // namespace

Operands PrepareOperands(const DeviceCall& call, const Geometry& geometry, Layout layout) {
  Operands operands = {
      PreparePixels(call, geometry, layout),
      PrepareMatrix(call.device, call.input(1), geometry.group_inputs(), geometry.taps(), layout)};
  if (call.Has(2)) operands.bias = PrepareMatrix(call.device, call.input(2), 1, 1, layout);
  return operands;
}

}  // namespace tilefuzz::conv
