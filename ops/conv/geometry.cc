#include "ops/conv/geometry.h"

#include <algorithm>
#include <array>

#include "core/arithmetic.h"
#include "core/case/limits.h"

namespace tilefuzz::conv {
namespace {

Dims ImageDims(const DeviceCall& call, int axes) {
  const Shape& x = call.input(0).shape();
  if (!call.args.Has("input_size")) {
    Require(x.rank() == axes + 2, "the input must have rank ", axes + 2, ", not ", x.rank());
    return x.dims().Slice(0, axes + 1);
  }
  const Dims& dims = call.args.List("input_size");
  Require(std::ranges::min(dims) >= 0 && x == Shape{1, 1, dims.Product(), x.width()}, "input ", x,
          " is not the flat form of input_size ", dims);
  return dims;
}

// `dim` counts from the end, in the images, the weight and the arguments alike.
ImageAxis ReadAxis(const DeviceCall& call, const Dims& images, int dim) {
  const auto read = [&](std::string_view name) {
    const auto* const list = std::get_if<Dims>(&call.args.Value(name));
    return list != nullptr ? (*list)[dim] : call.args.Int(name);
  };
  ImageAxis axis = {images[dim], call.input(1).shape()[dim], read("stride"), read("padding"),
                    read("dilation")};
  Require(axis.size > 0 && axis.kernel > 0, "images and kernels cannot be empty");
  Require(axis.stride > 0 && axis.dilation > 0, "stride and dilation must be positive");
  Require(axis.padding >= 0, "padding cannot be negative");
  Require((axis.kernel - 1) * axis.dilation < axis.padded(),
          "the kernel is larger than the padded image");
  axis.outputs = axis.OutputsWith(axis.dilation);
  // A longer stride is never taken, and would only inflate the halo.
  axis.stride = std::min(axis.stride, axis.padded());
  return axis;
}

}  // namespace

Geometry Geometry::Of(const DeviceCall& call, int axes) {
  const Dims images = ImageDims(call, axes);
  const Shape& weight = call.input(1).shape();
  Require(weight.rank() == axes + 2, "the weight must have rank ", axes + 2, ", not ",
          weight.rank());
  const Geometry geometry = {.images = images[0],
                             .down = axes == 2 ? ReadAxis(call, images, -2) : ImageAxis(),
                             .across = ReadAxis(call, images, -1),
                             .input_channels = call.input(0).shape().width(),
                             .output_channels = weight[0],
                             .groups = call.args.Int("groups")};
  Require(weight.elements() > 0, "the weight cannot be empty");
  Require(geometry.groups > 0 && weight[0] % geometry.groups == 0, "groups must divide the ",
          weight[0], " output channels");
  Require(weight[1] * geometry.groups == geometry.input_channels, "the weight is for ",
          weight[1] * geometry.groups, " input channels, not ", geometry.input_channels);
  Require(!call.Has(2) || call.input(2).shape().elements() == weight[0],
          "the bias must have one element for each output channel");
  Require(CheckShapeLimits({geometry.output_pixels(), geometry.output_channels}));
  return geometry;
}

bool Geometry::pointwise() const {
  return groups == 1 && std::ranges::all_of(std::array{down, across}, [](const ImageAxis& axis) {
           return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0;
         });
}

Position Geometry::WindowOf(int64_t output_pixel) const {
  const int64_t row = output_pixel / across.outputs;
  return {row / down.outputs, row % down.outputs * down.stride,
          output_pixel % across.outputs * across.stride};
}

Position Geometry::PositionOf(int64_t index) const {
  const int64_t row = index / across.padded();
  return {row / down.padded(), row % down.padded(), index % across.padded()};
}

int64_t Geometry::HaloLength(int64_t pixels) const {
  constexpr int64_t kMostPositions = int64_t{1} << 44;
  const int64_t positions = Dims{images, down.padded(), across.padded()}.Product();
  if (positions > kMostPositions) return kMostPositions;
  // From one window to the next is a stride, and some more at the end of a row or of an image.
  const int64_t steps = std::min(pixels, output_pixels()) - 1;
  const int64_t row_ends = std::min(CeilDiv(steps, across.outputs), images * down.outputs - 1);
  const int64_t image_ends = std::min(CeilDiv(steps, down.outputs * across.outputs), images - 1);
  const int64_t row_gap = down.stride * across.padded() - across.outputs * across.stride;
  const int64_t image_gap = (down.padded() - down.outputs * down.stride) * across.padded();
  return std::min(positions, steps * across.stride + row_ends * std::max<int64_t>(row_gap, 0) +
                                 image_ends * std::max<int64_t>(image_gap, 0) +
                                 IndexOf(TapOffset(taps() - 1)) + 1);
}

Key Geometry::key() const {
  Key all(images, input_channels, output_channels, groups);
  for (const ImageAxis& axis : {down, across}) {
    all.Add(Key(axis.size, axis.kernel, axis.stride, axis.padding, axis.dilation));
  }
  return all;
}

}  // namespace tilefuzz::conv
