// Which input pixels each output pixel of a conv reads, on the device model. conv1d has images that
// are one pixel high. Pixels are numbered over all images, row by row.
#pragma once

#include <cstdint>
#include <optional>

#include "ops/plan/device_op.h"

namespace tilefuzz::conv {

struct ImageAxis {
  int64_t padded() const { return size + 2 * padding; }
  int64_t OutputsWith(int64_t tap_distance) const {
    return (padded() - 1 - (kernel - 1) * tap_distance) / stride + 1;
  }

  int64_t size = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
  int64_t outputs = 1;
};

// In an image with its zero padding.
struct Position {
  int64_t image;
  int64_t y;
  int64_t x;
};

struct Geometry {
  // Refuses an invalid call. `axes` is 1 for conv1d and 2 for conv2d.
  static Geometry Of(const DeviceCall& call, int axes);

  int64_t input_pixels() const { return images * down.size * across.size; }
  int64_t output_pixels() const { return Dims{images, down.outputs, across.outputs}.Product(); }
  int64_t taps() const { return down.kernel * across.kernel; }
  int64_t group_inputs() const { return input_channels / groups; }
  int64_t group_outputs() const { return output_channels / groups; }
  // Whether the conv is a plain matrix product.
  bool pointwise() const;

  // The top left corner of an output pixel's window, and the offset from there to one of its taps.
  Position WindowOf(int64_t output_pixel) const;
  Position TapOffset(int64_t tap) const {
    return {0, tap / across.kernel * down.dilation, tap % across.kernel * across.dilation};
  }
  // Nothing if the position lies in the padding.
  std::optional<int64_t> InputPixel(const Position& at) const {
    const int64_t y = at.y - down.padding;
    const int64_t x = at.x - across.padding;
    if (y < 0 || y >= down.size || x < 0 || x >= across.size) return std::nullopt;
    return (at.image * down.size + y) * across.size + x;
  }

  // Positions are numbered like pixels. A halo is a run of them.
  int64_t IndexOf(const Position& at) const {
    return (at.image * down.padded() + at.y) * across.padded() + at.x;
  }
  Position PositionOf(int64_t index) const;
  // Enough positions for the windows of any run of this many output pixels. Saturates far beyond
  // any L1.
  int64_t HaloLength(int64_t pixels) const;

  Key key() const;

  int64_t images = 0;
  ImageAxis down;
  ImageAxis across;
  int64_t input_channels = 0;
  int64_t output_channels = 0;
  int64_t groups = 1;
};

}  // namespace tilefuzz::conv
