// For each op, how far its values were checked on a target. The text is raw, and of bounded length.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/run_report.h"

namespace tilefuzz {

struct ValueRow {
  std::string op;
  int64_t passed = 0;  // Calls, with values checked.
  int64_t elements = 0;
  double share_unchecked = 0;
  // If no call passed, the commonest reason: "error: ... (12 calls)". Empty if none was made.
  std::string stopped_by;
  int64_t valid = 0;     // Calls that were made,
  int64_t accepted = 0;  // and those of them that gave an output.

  // "3.1%". Empty if no element was compared.
  std::string UncheckedPercent() const;
  // `stopped_by`, or a note that no call was made.
  std::string WhyNonePassed() const;
};

// Ops with no passing call come first, then those with the most unchecked elements, then
// those with the smallest share of accepted calls.
std::vector<ValueRow> ValueRowsOf(const TargetCoverage& coverage);

}  // namespace tilefuzz
