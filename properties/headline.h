// Says in a line what happened in a case.
#pragma once

#include <string>
#include <string_view>

#include "properties/verdict.h"

namespace tilefuzz {

// "passes", "fails", "is refused", "runs out of memory" or "could not be checked".
std::string_view DescribeOutcome(Outcome outcome);

inline bool FailedInUpload(const Verdict& verdict) {
  return verdict.stage == "upload" || verdict.stage == "placement";
}

// Why the calls up to that step are invalid, or that they have an empty tensor. Empty if neither.
std::string WhyUnusual(const Case& c, const Chip& chip, int step);

// "conv2d rejects a valid call: Block height 32 must be ...". A failed upload does not name the op.
std::string HeadlineOf(const Case& c, const Chip& chip, const Verdict& failed);

}  // namespace tilefuzz
