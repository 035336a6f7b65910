// Uses a case's kernels while they are at hand, by checking the resized copies that need no others.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sweeps/suite/started_suite.h"
#include "sweeps/tally/coverage.h"
#include "triage/group/symptom.h"

namespace tilefuzz {

struct ResizedResults {
  std::vector<CaseCoverage> passed;
  // The copy that ended the search: it is a new failure, or the target was lost.
  std::optional<Sample> failure;
};

// `drawn` is the suite's case of that index, and has just passed on the target. The mock device
// tells which kernels a copy needs, so the results do not depend on what the target has cached.
ResizedResults CheckResizedCases(const StartedSuite& suite, const Case& drawn, int64_t index,
                                 Target& target);

}  // namespace tilefuzz
