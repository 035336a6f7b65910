// The ways in which a real call is changed into one near it. Any may leave the case invalid.
#pragma once

#include <string>

#include "core/case/case.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// One or a few of: a size, a dtype, a layout, an input's memory, what is asked of the output.
void DrawChanges(Draw& draw, Case& c, const Chip& chip, bool special_values);

// About halves the largest dim of the largest tensor, and keeps its place in a tile.
void HalveLargestDim(Case& c);

// "x.dtype bfloat16 -> float32; ...", of two cases with the same steps. Empty if only data differs.
std::string DescribeChanges(const Case& before, const Case& after);

}  // namespace tilefuzz
