// conv2d and conv1d on the device model: whole in L1 if they fit, else sliced, else streamed.
#include <algorithm>
#include <optional>

#include "core/tensor/sharding.h"
#include "ops/conv/slices.h"
#include "ops/conv/staging.h"
#include "ops/conv/windows.h"
#include "ops/matmul/multiply.h"
#include "ops/plan/device_op.h"

namespace tilefuzz::conv {
namespace {

void ComputeSlice(Device& device, const SlicePlanner& planner, const Slice& slice,
                  int64_t first_pixel, const Tensor& output) {
  const Operands& operands = planner.operands;
  const Tensor activations = device.Allocate(slice.activations);
  if (activations.spec.tiled()) {
    CopyTileRows(device, operands.pixels, first_pixel, activations, 0);
    matmul::Multiply(device, activations, operands.weights, operands.bias, output);
  } else {
    GatherHalo(device, planner.geometry, operands.pixels, first_pixel,
               output.spec.memory.shard_shape[0], activations);
    ConvolveHalo(device, planner.geometry, operands, activations, first_pixel, output);
  }
}

void ComputeInSlices(Device& device, const SlicePlanner& planner, const Slice& longest,
                     const Tensor& output) {
  const int64_t pixels = output.shape().height();
  for (int64_t first = 0; first < pixels; first += longest.pixels()) {
    const Slice slice =
        planner.Plan(longest.strategy(), std::min(longest.pixels(), pixels - first));
    const Tensor part = device.Allocate(slice.output);
    ComputeSlice(device, planner, slice, first, part);
    CopyTileRows(device, part, 0, output, first);
  }
}

void ComputeStreamed(Device& device, const SlicePlanner& planner, const Tensor& output) {
  const Operands& operands = planner.operands;
  if (!operands.pixels.spec.tiled()) {
    return ConvolveStreamed(device, planner.geometry, operands, output);
  }
  matmul::Multiply(device, operands.pixels, operands.weights, operands.bias, output);
}

// `must_be_whole` runs out of L1 rather than slice.
Tensor Compute(const DeviceCall& call, const SlicePlanner& planner, bool must_be_whole) {
  Device& device = call.device;
  const Slice whole = planner.Whole();
  const bool is_whole = must_be_whole || planner.Fits(whole);
  const bool leaves_room = device.RoomForCircularBuffers(
                               BytesPerBank(whole.output, device.chip())) >= kWorkingSpaceBytes;
  TensorSpec natural = whole.output;
  if (!is_whole || !leaves_room) natural.memory = {};
  Tensor output = device.Allocate(OutputSpec(call, natural));
  if (is_whole && output.spec == whole.output) {
    ComputeSlice(device, planner, whole, 0, output);
  } else if (const std::optional<Slice> longest = must_be_whole ? whole : planner.Longest()) {
    ComputeInSlices(device, planner, *longest, output);
  } else {
    ComputeStreamed(device, planner, output);
  }
  return output;
}

template <int kAxes>
Tensor Run(const DeviceCall& call) {
  for (const std::optional<Tensor>& input : call.inputs) {
    if (input) RequireFloat(*input);
  }
  Require(!call.memory || !call.memory->on_host(), "a conv's output must be on the device");
  const Geometry geometry = Geometry::Of(call, kAxes);
  // An invalid output is refused before anything is allocated.
  const TensorSpec spec = OutputSpec(
      call, {{1, 1, geometry.output_pixels(), geometry.output_channels}, call.input(0).dtype()});
  if (geometry.images == 0) return call.device.Allocate(spec);

  const Faults& faults = call.faults();
  std::optional<Strategy> forced = FromName<Strategy>(call.args.Word("shard_layout"));
  if (!forced && faults.on("conv-always-height-shards")) forced = Strategy::kHeight;
  // As in TTNN, the 1x1 path has no width shards.
  const bool is_matmul = geometry.pointwise() && forced != Strategy::kWidth;
  std::vector<Strategy> strategies = {Strategy::kHeight, Strategy::kBlock};
  if (!is_matmul) strategies.push_back(Strategy::kWidth);
  if (forced) strategies.assign(1, *forced);

  const Operands operands =
      PrepareOperands(call, geometry, is_matmul ? Layout::kTile : Layout::kRowMajor);
  const Tensor output = Compute(call, {call.device, geometry, operands, spec.dtype, strategies},
                                forced || faults.on("conv-never-slices"));

  Shape shape = output.shape();
  if (faults.on("conv-rows-from-padding") && is_matmul && !call.input(0).spec.memory.on_host()) {
    shape[-2] = operands.pixels.padded_shape().height();
  }
  if (faults.on("conv-channels-from-padding")) shape[-1] = output.padded_shape().width();
  if (faults.on("conv-shape-ignores-dilation")) {
    shape[-2] = Dims{geometry.images, geometry.down.OutputsWith(1), geometry.across.OutputsWith(1)}
                    .Product();
  }
  return View(output, shape, output.padded_shape());
}

}  // namespace

DeviceFamily Plans() {
  return {
      {{"conv2d", Run<2>, HostInputs::kHandledByOp}, {"conv1d", Run<1>, HostInputs::kHandledByOp}},
      {"conv.halo", "conv.height", "conv.width", "conv.block", "conv.slice", "conv.streamed"}};
}

}  // namespace tilefuzz::conv
