// Fits a rule to a table. It weighs the rows that a rule gets wrong against the rule's length, so a
// clause stays only if it accounts for some cases.
#pragma once

#include "sweeps/explain_table.h"

namespace tilefuzz {

// The rule always holds for row 0, and its first branch does. `previous` may be empty.
Rule FitRule(Table& table, const Rule& previous);

}  // namespace tilefuzz
