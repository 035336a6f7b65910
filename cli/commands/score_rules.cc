#include "cli/commands/score_rules.h"

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/settings.h"
#include "corpus/case_files.h"
#include "reports/terminal/rule_table.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> ScoreRules(const Options& options, std::span<const std::string> faults,
                                      const TrialSettings& settings, TargetPool& pool) {
  std::map<std::string, std::optional<Case>> saved;
  for (const std::string& fault : faults) {
    std::optional<Case>& c = saved[fault];
    if (options.paths.empty()) continue;
    ASSIGN_OR_RETURN(c, LoadCase(Cat(options.paths[0], "/", fault, ".json")));
  }
  std::ostream& table = options.json ? std::cerr : std::cout;
  table << RuleHeading() << std::flush;
  std::vector<RuleScore> scores;
  const auto measure = [&](const std::string& fault, Target& /*target*/) {
    return ScoreRule(fault, saved.at(fault), options.seed.value_or(kDefaultSeed), settings);
  };
  const auto keep = [&](const std::string& /*fault*/, RuleScore score) {
    if (!Interrupted()) table << RuleRow(scores.emplace_back(std::move(score))) << std::flush;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(pool.ForEach(faults, Interrupted, measure, keep));
  table << "\n" << RuleTotals(scores);
  if (options.json) std::cout << ToJsonDocument(RuleScoresToJson(scores));
  return Interrupted() ? ExitStatus::kInterrupted : ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
