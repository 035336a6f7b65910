// Turns the intervals by which tilefuzz judges TTNN's values into torch's rtol and atol.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/case.h"
#include "ops/call.h"

namespace tilefuzz::pytest {

struct Closeness {
  double relative = 0;
  double absolute = 0;

  double At(double magnitude) const { return absolute + relative * magnitude; }
};

struct Allowance {
  // Around the exact result, it covers the interval of every element that is judged.
  Closeness closeness;
  // The elements whose exact result the output's dtype cannot hold are not judged,
  bool some_out_of_range = false;
  // nor are those in these ranges of row-major positions.
  Pairs undetermined;
  // If `closeness` is far too loose for some elements, those of them with the narrowest intervals.
  std::vector<int64_t> strict_positions;
  Closeness strict;
};

// For each of the case's first steps, which are valid. Nothing where no element can be judged.
std::vector<std::optional<Allowance>> Allowances(const Case& c, std::span<const TracedStep> steps);

}  // namespace tilefuzz::pytest
