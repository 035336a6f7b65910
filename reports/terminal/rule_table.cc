#include "reports/terminal/rule_table.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"

namespace tilefuzz {
namespace {

constexpr int kRuleScoreFormat = 1;

bool MeetsBoth(const RuleScore& score) { return score.is_precise() && score.is_complete(); }

std::string Share(int64_t part, int64_t whole, bool is_enough) {
  return Cat(part, "/", whole, is_enough ? " " : "!");
}

}  // namespace

std::string RuleHeading() {
  return absl::StrFormat("%-33s %9s %9s %7s  %s\n", "fault", "fail ", "covered ", "seconds",
                         "rule");
}

std::string RuleRow(const RuleScore& score) {
  if (!score.explanation) return absl::StrFormat("%-62s (no case of one step)\n", score.fault);
  if (!score.explanation->has_rule())
    return absl::StrFormat("%-53s %7.2f  (no rule)\n", score.fault, score.seconds);
  return absl::StrFormat("%-33s %9s %9s %7.2f  %s\n", score.fault,
                         Share(score.drawn_failed, score.drawn, score.is_precise()),
                         Share(score.failures_covered, score.failures, score.is_complete()),
                         score.seconds, score.explanation->condition);
}

std::string RuleTotals(const std::vector<RuleScore>& scores) {
  const auto count = [&](auto holds) { return std::ranges::count_if(scores, holds); };
  return Cat("Of ", count([](const RuleScore& s) { return s.explanation.has_value(); }),
             " faults, ",
             count([](const RuleScore& s) { return s.explanation && s.explanation->has_rule(); }),
             " got a rule. Of those, ", count(&RuleScore::is_precise),
             " had 90% of their fresh cases fail, ", count(&RuleScore::is_complete),
             " covered 90% of their op's failures, and ", count(MeetsBoth), " did both.\n");
}

Json RuleScoresToJson(const std::vector<RuleScore>& scores) {
  Json json = {{"format", kRuleScoreFormat}, {"target", "model"}, {"faults", Json::array()}};
  for (const RuleScore& score : scores) {
    Json& row = json["faults"].emplace_back(
        Json{{"name", score.fault}, {"explained", score.explanation.has_value()}});
    if (!score.explanation) continue;
    row["condition"] = score.explanation->condition;
    row["approximate"] = score.explanation->approximate;
    row["experiments"] = score.explanation->experiments;
    row["seconds"] = std::round(score.seconds * 1000) / 1000;
    row["inside"] = {{"cases", score.drawn}, {"failed", score.drawn_failed}};
    row["failures"] = {{"cases", score.failures}, {"covered", score.failures_covered}};
    row["meets_both"] = MeetsBoth(score);
  }
  return json;
}

}  // namespace tilefuzz
