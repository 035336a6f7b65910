// Measures how much `values` catches of the built-in ops' spoiled outputs.
#pragma once

#include <string>
#include <vector>

#include "properties/spoiler/spoiler.h"

namespace tilefuzz {

struct SpoilerSettings {
  Precision precision;
  std::string where;  // As for --where.
  int cases = 0;
  uint64_t seed = 1;
};

// Draws the cases as a run does for a target of that precision, and takes right outputs from the
// model. Fails if no case meets the condition.
absl::StatusOr<Power> MeasurePower(const OpSpec& op, const SpoilerSettings& settings);

// Conditions for the op's sums of up to 32, 256, 1,024, 4,096 and 16,384 terms. For an op with no
// sums, one that always holds.
std::vector<std::string> LengthConditions(const OpSpec& op);

// That the op's float inputs and its output have one of these dtypes, which are between commas.
std::string DTypeCondition(const OpSpec& op, const std::string& dtypes);

// Those of the model and of torch, of a Python target by default, and of TTNN.
std::vector<std::pair<std::string, Precision>> BuiltInPrecisions();

}  // namespace tilefuzz
