// Edits that change one thing in a case: for experiments on a failure, and for meeting --where.
#pragma once

#include <cstdint>
#include <vector>

#include "generators/edits/edit.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// The same mathematics in another layout, placement or dtype, the least drastic first.
std::vector<Edit> OtherFormats(const Case& c);
// A dim more or less, an input less, or another flag, word, number or axis as an argument.
std::vector<Edit> OtherCalls(const Case& c);

// One of those, another size, or newly drawn data or shards. No dim grows past `largest_dim`.
Edit DrawOneChange(Draw& draw, const Case& c, const Chip& chip, int64_t largest_dim);

}  // namespace tilefuzz
