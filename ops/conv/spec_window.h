// A conv call as its spec reads it. conv1d is conv2d on an image that is one pixel high.
#pragma once

#include <array>
#include <cstdint>

#include "ops/op_spec.h"

namespace tilefuzz::conv {

// How the window moves along one spatial axis.
struct Slide {
  int64_t extent() const { return dilation * (kernel - 1) + 1; }
  int64_t padded() const { return size + 2 * padding; }
  int64_t outputs() const { return (padded() - extent()) / stride + 1; }

  int64_t size = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
};

// Down, then across.
using Slides = std::array<Slide, 2>;

// [N, H, W] or [N, L]: `input_size` if the call has it, and else all dims of x but the last.
Dims ImageSize(const Call& call);

// For an op with `axes` spatial axes, whose image size and weight have the right rank.
Slides SlidesOf(const Call& call, int axes);

}  // namespace tilefuzz::conv
