// A conv call as its spec reads it. conv1d is conv2d on an image that is one pixel high.
#pragma once

#include <array>
#include <cstdint>

#include "ops/spec/op_spec.h"
#include "ops/spec/slide.h"

namespace tilefuzz::conv {

// Down, then across.
using Slides = std::array<Slide, 2>;

// For an op with `axes` spatial axes, whose image size and weight have the right rank.
Slides SlidesOf(const Call& call, int axes);

}  // namespace tilefuzz::conv
