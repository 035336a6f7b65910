// Fits a rule to a table. It weighs the rows that a rule gets wrong against the rule's length, so a
// clause stays only if it accounts for some cases.
#pragma once

#include "triage/explain/table.h"

namespace tilefuzz {

// Costs, in units of one failing row that a rule leaves out.
struct Weights {
  double pass = 3;        // A passing row inside the rule.
  double clause = 0.005;  // A simple clause, as a share of all failing rows.
};

// The rule always holds for row 0, and its first branch does. `previous` may be empty.
Rule FitRule(Table& table, const Rule& previous, const Weights& weights);

// For a table that no rule fits exactly: a rule for each of the weights, fitted from the one
// before. A threshold whose place makes little difference is moved to a round number.
std::vector<Rule> FitRoundRules(Table& table, Rule previous, std::span<const Weights> weights);

}  // namespace tilefuzz
