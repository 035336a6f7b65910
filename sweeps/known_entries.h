// The known issues that `known add` writes for a finding.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "corpus/known/known.h"
#include "sweeps/state/run_state.h"

namespace tilefuzz {

// They account for the finding's saved cases and the failures that the run kept a note of. Where
// no rule was borne out, they excuse only those.
absl::StatusOr<std::vector<KnownIssue>> EntriesFor(const RunState& state, const Finding& finding,
                                                   const std::string& link);

// "op == sum", or "op in [mean, sum]".
std::string OpClause(const std::set<std::string>& ops);

}  // namespace tilefuzz
