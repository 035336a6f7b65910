// Shrinking works on the value of a case, so it serves drawn and hand-written cases alike.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/case.h"

namespace tilefuzz {

// The one definition of "simpler": a case is simpler if this compares less. In order: fewer steps,
// fewer elements, fewer tensors and dims, plainer placement, an earlier op, plainer dtypes,
// arguments and data.
using Complexity = std::array<int64_t, 9>;
Complexity ComplexityOf(const Case& c);

// Its second part: the elements of all tensors, and a charge for very large arguments.
inline int64_t SizeOf(const Case& c) { return ComplexityOf(c)[1]; }

// A named way to simplify. Its candidates are well formed, but need be neither simpler nor valid.
struct ShrinkPass {
  std::string_view name;
  std::vector<Case> (*candidates)(const Case& c);
};

// Those that gain most come first.
std::span<const ShrinkPass> ShrinkPasses();

// The candidates of one pass that are simpler than `c`. If `c` is valid, so are they.
std::vector<Case> SimplerCases(const Case& c, const ShrinkPass& pass, const Chip& chip);

}  // namespace tilefuzz
