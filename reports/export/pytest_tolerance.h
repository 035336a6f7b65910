// Turns the intervals against which tilefuzz checks TTNN's values into torch's rtol and atol.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/case/case.h"
#include "ops/spec/call.h"

namespace tilefuzz::python {

struct Closeness {
  double relative = 0;
  double absolute = 0;

  double At(double magnitude) const { return absolute + relative * magnitude; }
};

// How far each element may be off: `largest` * 2^(-code / 8). snippets.py reads the same codes.
struct ElementLimits {
  static constexpr uint8_t kExact = 254;
  static constexpr uint8_t kNoLimit = 255;
  // In a larger output only every `stride`-th element has a limit, which keeps the file small.
  static constexpr int64_t kMaxCodes = 1 << 16;

  double largest = 0;
  int64_t stride = 1;
  std::vector<uint8_t> codes;
};

struct Allowance {
  // Around the exact result, it covers the interval of every element that is checked.
  Closeness closeness;
  // The elements whose exact result the output's dtype cannot hold are not checked,
  bool some_out_of_range = false;
  // nor are those in these ranges of row-major positions.
  Pairs undetermined;
  std::optional<ElementLimits> limits;  // If `closeness` is too loose for some elements.
};

// For each output of the case's first steps, which are valid, by its name. Absent where no element
// can be checked. It fails if a reference does.
absl::StatusOr<std::map<std::string, Allowance>> Allowances(const Case& c,
                                                            std::span<const TracedStep> steps);

}  // namespace tilefuzz::python
