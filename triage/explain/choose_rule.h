// Where no rule is exact, chooses among longer and shorter ones.
#pragma once

#include "triage/explain/experiment_log.h"
#include "triage/explain/learner.h"

namespace tilefuzz {

// The shares of a rule's cases that may pass, and of the failures that it may miss, for it to be of
// use. A passing case inside misleads more than a failing one outside.
inline constexpr double kTolerablePasses = 0.05;
inline constexpr double kTolerableMisses = 0.1;

// The condition under which the mistake is made, without the clauses that only say when data or
// rounding happens to hide it. Runs no case.
Rule ShortRule(Table& table, const Rule& fitted);

// Tries rules from `fitted` down to the short one on `cases` new cases in all, and takes the
// shortest that is likely to be tolerable.
Rule ChooseRule(ExperimentLog& log, const Rule& fitted, const Weights& weights, int64_t cases);

}  // namespace tilefuzz
