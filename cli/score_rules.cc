#include "cli/score_rules.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/setup.h"
#include "corpus/case_files.h"
#include "reports/rule_table.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> ScoreRules(const Options& options, std::span<const std::string> faults,
                                      const TrialSettings& settings, TargetPool& pool) {
  std::vector<std::optional<Case>> saved(faults.size());
  for (size_t i = 0; i < faults.size() && !options.paths.empty(); ++i) {
    ASSIGN_OR_RETURN(saved[i], LoadCase(Cat(options.paths[0], "/", faults[i], ".json")));
  }
  std::ostream& table = options.json ? std::cerr : std::cout;
  table << RuleHeading() << std::flush;
  std::vector<RuleScore> scores;
  size_t next = 0;
  pool.RunInOrder([&]() -> TargetPool::Task {
    if (next == faults.size() || Interrupted()) return nullptr;
    return [&, i = next++](Target& /*target*/, int /*slot*/) -> TargetPool::Finish {
      RuleScore score =
          ScoreRule(faults[i], saved[i], options.seed.value_or(kDefaultSeed), settings);
      if (Interrupted()) return [] { return false; };
      return [&, score = std::move(score)] {
        table << RuleRow(scores.emplace_back(score)) << std::flush;
        return true;
      };
    };
  });
  table << "\n" << RuleTotals(scores);
  if (options.json) std::cout << ToJsonDocument(RuleScoresToJson(scores));
  return Interrupted() ? ExitStatus::kInterrupted : ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
