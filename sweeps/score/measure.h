// Measures how far a target's values lie from the exact ones, beside what its precision allows.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "generators/generator.h"
#include "targets/target.h"

namespace tilefuzz {

// The calls of one op on one dtype, with sums of over half of `length` terms and at most that.
struct CallKind {
  const OpSpec* op = nullptr;
  DType dtype = DType::kBfloat16;
  int64_t length = 0;  // 0 for an op that has no sums.
};

struct MeasuredErrors {
  CallKind kind;
  int calls = 0;  // That gave values, on any of their data.
  int64_t elements = 0;
  int64_t unjudged = 0;
  int64_t outside = 0;  // Of their intervals.
  // Relative to the exact value; for a sum, to the output's root mean square if that is larger.
  double largest_error = 0;
  // The largest share of its allowance that an error took, and the case in which it did.
  double allowance_used = 0;
  std::optional<Case> worst;
  std::string obstacle;  // Why the last call that gave no values did not.
};

// For each of the ops and each float dtype, with sums of up to 16,384 terms.
std::vector<CallKind> KindsToMeasure(const std::vector<std::string>& ops);

// Draws calls of that kind on tensors in DRAM, and runs each on several kinds of data.
MeasuredErrors MeasureErrors(const CallKind& kind, GeneratorSettings settings, uint64_t seed,
                             int calls, Target& target);

}  // namespace tilefuzz
