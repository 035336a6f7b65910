// For each op, how far its values were checked on a target. The text is raw, and of bounded length.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/run_report.h"

namespace tilefuzz {

struct ValueRow {
  std::string op;
  int64_t passed = 0;  // Calls, with values judged.
  int64_t elements = 0;
  double share_not_judged = 0;
  // If no call passed, the commonest reason: "error: ... (12 calls)". Empty if none was made.
  std::string stopped_by;

  // "3.1%". Empty if no element was compared.
  std::string NotJudged() const;
  // As `stopped_by`, but says so if no call was made.
  std::string WhyNonePassed() const;
};

// The ops of which no call passed come first, and then those with most left unjudged. Empty if no
// case ran with values.
std::vector<ValueRow> ValueRowsOf(const TargetCoverage& coverage);

}  // namespace tilefuzz
