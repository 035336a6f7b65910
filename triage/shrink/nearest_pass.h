// Finds a call that passes and differs from a failing one in one thing.
#pragma once

#include <optional>
#include <string>

#include "triage/context.h"

namespace tilefuzz {

struct PassingCall {
  Case c;
  std::string change;  // "layout tile in place of row_major".
};

// Runs at most `budget` cases.
std::optional<PassingCall> NearestPassingCall(const Case& failing, const TriageContext& context,
                                              int budget);

}  // namespace tilefuzz
