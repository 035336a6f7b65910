// Shapes and dims that many ops draw alike.
#pragma once

#include <cstdint>

#include "core/tensor/shape.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// Mostly 2 to 4, often 0 to 6, and sometimes 8.
int DrawRank(Draw& draw, int lowest = 0, int highest = kMaxRank);

// Of at most `budget` elements: edge sizes in the last two dims, and small outer dims that differ
// from each other. Sometimes one dim is very long, or 0.
Shape DrawShape(Draw& draw, int64_t budget, int lowest_rank = 0, int highest_rank = kMaxRank);

// A dim below `rank`, more often one of the last two, and half the time counted from the end.
int64_t DrawAxis(Draw& draw, int rank);
int64_t MaybeFromEnd(Draw& draw, int64_t axis, int rank);

// Any shape with that many elements.
Shape DrawShapeOfVolume(Draw& draw, int64_t elements, int rank);

}  // namespace tilefuzz
