// Edits that turn a call of a real network into one near it. Any may leave the case invalid.
#pragma once

#include <string>

#include "generators/edits/edit.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// Sets a dim of every tensor that has this shape. An argument that spells out the old size, such as
// a reshape's shape or a slice's end, follows it.
Edit ResizeAlike(const Case& c, const Shape& shape, int axis, int64_t size);

// Changes one or a few of: a size if it `resizes`, a dtype, a layout, an input's memory, what is
// asked of the output.
Case DrawNearby(Draw& draw, const Case& call, const Chip& chip, bool special_values, bool resizes);

// Changes that often leave a call's kernels as they are, the likeliest first.
enum class Resizing : uint8_t { kWithinTiles, kOuterDims, kWholeTiles, kArguments };
inline constexpr int kResizings = 4;

// The call with such a change and new data, but the same dtypes, layouts and kinds of memory.
Case DrawResizedCall(Draw& draw, const Case& call, Resizing resizing, bool special_values);

// About halves the largest dim of the largest tensor, and keeps its remainder modulo 32.
Case WithLargestDimHalved(Case c);

// "x.dtype bfloat16 -> float32; ...", of two cases with the same steps. Empty if only data differs.
std::string DescribeDifferences(const Case& before, const Case& after);

}  // namespace tilefuzz
