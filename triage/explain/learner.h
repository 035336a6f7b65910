// Fits a short rule to a table. It weighs the rows that a rule gets wrong against the rule's
// length, so a clause stays only if it accounts for some cases.
#pragma once

#include "triage/explain/table.h"

namespace tilefuzz {

// The rule has at most kMostConditions, and its first branch holds for row 0. A passing row inside
// it counts as `weight_of_pass` failing rows outside. The search starts from `previous` too.
Rule FitRule(Table& table, const Rule& previous, double weight_of_pass);

}  // namespace tilefuzz
