// What `score --explain` prints.
#pragma once

#include <string>
#include <vector>

#include "core/json.h"
#include "sweeps/score/score_rules.h"

namespace tilefuzz {

std::string RuleHeading();
std::string RuleRow(const RuleScore& score);
std::string RuleTotals(const std::vector<RuleScore>& scores);

Json RuleScoresToJson(const std::vector<RuleScore>& scores);

}  // namespace tilefuzz
