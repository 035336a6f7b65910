// Builds the known-issue entries that `known add` writes for a finding.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "corpus/known/known.h"
#include "sweeps/state/run_state.h"

namespace tilefuzz {

// The entries cover the finding's saved cases and the failures that the run recorded. Without a
// confirmed rule, they cover only those exact cases.
absl::StatusOr<std::vector<KnownIssue>> EntriesFor(const RunState& state, const Finding& finding,
                                                   const std::string& link);

// "op == sum", or "op in [mean, sum]".
std::string OpClause(const std::set<std::string>& ops);

}  // namespace tilefuzz
