// The changes that someone who ports a network would try on each call, one at a time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/case/case.h"

namespace tilefuzz {

struct VariedCall {
  std::string what;  // "dim 2", "memory", "layout" or "dtype".
  std::string to;
  Case c;  // It may be invalid.
};

// In L1, over as many cores as share the tiles or rows evenly. The tensor is not empty.
MemoryConfig EvenShards(const TensorSpec& spec, Strategy strategy, const Chip& chip);

// In ascending order.
std::vector<int64_t> SizesToTry(int64_t size);

// Of each dim of the first input.
std::vector<VariedCall> OtherSizesOfCall(const Case& call);
// The first input, and those like it, in L1, sharded evenly, in the other layout, or of another
// dtype.
std::vector<VariedCall> OtherPlacementsOfCall(const Case& call, const Chip& chip);

}  // namespace tilefuzz
