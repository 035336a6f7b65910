// Tests a rule on cases that had no part in choosing it.
#pragma once

#include "triage/explain/experiment_log.h"
#include "triage/explanation.h"

namespace tilefuzz {

// With fewer, a rule that is wrong one time in ten could pass by luck.
inline constexpr int64_t kFewestFreshCases = 36;

// Whether a rule that is right for only 90% of its cases would do so well less than one time in
// forty.
bool ShowsRuleHolds(int64_t cases, int64_t failed);

// Runs at least `fewest` cases as `run --where RULE` draws them, and more until they show that the
// rule holds. Absent if they do not, within what `log.trials()` allows. Only the inside is filled.
std::optional<Explanation::Evidence> TestInside(ExperimentLog& log, const Rule& rule,
                                                int64_t fewest);

// Runs as many other calls of the op as `log.trials()` allows.
void TestOutside(ExperimentLog& log, const Rule& rule, Explanation::Evidence& evidence);

// What the drawn cases spanned: "rank 0 to 6, h 1 to 4,100, w 1 to 2,050".
std::string DescribeRange(const Table& table, size_t first_row);

}  // namespace tilefuzz
