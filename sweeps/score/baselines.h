// Two other ways to choose cases, against which `score` measures ours. Both make single, valid
// calls with clean padding and the op's default data. Both borrow each op's own way of drawing
// arguments and further inputs, which is more than their users would have.
#pragma once

#include <cstdint>

#include "core/case/case.h"

namespace tilefuzz {

// The cross product of every op with typical shapes, dtypes, layouts and placements, in an order
// that the seed shuffles. After the last point it starts again, with other arguments.
Case SweepCase(uint64_t seed, int64_t index, const Chip& chip);

// The op, the rank, each dim, the dtype, the layout, the strategy, the orientation and the grid are
// all equally likely to be anything.
Case UniformCase(uint64_t seed, int64_t index, const Chip& chip);

}  // namespace tilefuzz
