// The values that a variable may have, given those of the variables before it.
#pragma once

#include <optional>
#include <string>

#include "ops/described/variables.h"
#include "ops/spec/draw.h"

namespace tilefuzz::described {

// The lowest and the highest, of a whole number or of how many dims there are.
struct Ends {
  int64_t low;
  int64_t high;
};
Ends EndsOf(const Assignment& values, size_t index);

// Invalid(...) says what the range is. The variable has a value.
absl::Status CheckRange(const Assignment& values, size_t index);

// Sets it to the nearest value in its range, or to the simplest if it has none yet. False if the
// range is empty.
bool MoveIntoRange(Assignment& values, size_t index);

// Draws a value in its range, often an end or the edge of a tile. A size stays near `limit` if its
// range allows. `feature` is its name in --where. False if the range is empty.
bool DrawInRange(Draw& draw, Assignment& values, size_t index, const std::string& feature,
                 int64_t limit);

// In ascending order, and no larger than `highest`.
std::vector<int64_t> DivisorsOf(int64_t number, int64_t highest);

}  // namespace tilefuzz::described
