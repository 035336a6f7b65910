// tilefuzz score
#include "sweeps/score/score.h"

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "cli/settings.h"
#include "corpus/case_files.h"
#include "device_model/fault_catalogue.h"
#include "generators/shrink/simpler.h"
#include "reports/terminal/rule_table.h"
#include "reports/terminal/score_table.h"

namespace tilefuzz::cli {
namespace {

constexpr int64_t kDefaultCap = 20'000;

FaultScore ScoreFault(const std::string& fault, const Options& options,
                      const TrialSettings& settings) {
  FaultScore score = {fault};
  for (const Approach approach : {Approach::kTilefuzz, Approach::kSweep, Approach::kUniform}) {
    if (approach != Approach::kTilefuzz && options.no_baselines) break;
    std::vector<Trial>& trials = score.trials[approach];
    // Once most seeds have missed, so has the median.
    for (int i = 0, misses = 0; i < options.seeds && 2 * misses <= options.seeds; ++i) {
      trials.push_back(
          RunTrial(fault, approach, options.seed.value_or(kDefaultSeed) + i, settings));
      misses += trials.back().found ? 0 : 1;
    }
  }
  return score;
}

absl::Status SaveSmallest(const FaultScore& score, const TargetInfo& model,
                          const Options& options) {
  const Trial* smallest = nullptr;
  for (const Trial& trial : score.trials.at(Approach::kTilefuzz)) {
    if (trial.found &&
        (smallest == nullptr || ComplexityOf(trial.found->c) < ComplexityOf(smallest->found->c))) {
      smallest = &trial;
    }
  }
  if (smallest == nullptr) return absl::OkStatus();
  Failure failure = *smallest->found;
  failure.c.name = score.fault;
  NoteFound(failure, model, {score.fault}, smallest->seed);
  const std::string path = std::filesystem::path(options.output) / Cat(score.fault, ".json");
  RETURN_IF_ERROR(CheckOutput(path, OutputKind::kFaultCase, options));
  return SaveCase(failure.c, path);
}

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

}  // namespace

absl::StatusOr<ExitStatus> Score(const Options& options) {
  ASSIGN_OR_RETURN(GeneratorSettings wanted, GeneratorSettingsFromFlags(options));
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool, StartTarget(options, options.jobs));
  ASSIGN_OR_RETURN(const Generator generator, GeneratorFor(std::move(wanted), *pool));
  std::vector<std::string> faults = options.faults;
  for (const FaultEntry& fault : kFaultCatalogue) {
    if (options.faults.empty()) faults.emplace_back(fault.name);
  }
  CatchInterrupts();

  TrialSettings settings = {generator, options.cases.value_or(kDefaultCap), Interrupted,
                            !options.no_steering};
  if (options.as_worker)
    settings.worker_seconds = std::chrono::duration<double>(*options.as_worker).count();
  if (options.explain) return ScoreRules(options, faults, settings, *pool);
  std::ostream& table = options.json ? std::cerr : std::cout;
  table << ScoreHeading(!options.no_baselines) << std::flush;
  std::vector<FaultScore> scores;
  const auto measure = [&](const std::string& fault, Target& /*target*/) {
    return ScoreFault(fault, options, settings);
  };
  const auto keep = [&](const std::string& /*fault*/, FaultScore score) {
    if (Interrupted()) return absl::OkStatus();
    table << ScoreRow(scores.emplace_back(std::move(score))) << std::flush;
    if (options.output.empty()) return absl::OkStatus();
    return SaveSmallest(scores.back(), pool->info(), options);
  };
  const absl::Status saved = pool->ForEach(faults, Interrupted, measure, keep);
  table << "\n" << ScoreTotals(scores, settings.cap);
  if (options.json) std::cout << ToJsonDocument(ScoresToJson(scores, settings.cap));
  if (Interrupted()) return ExitStatus::kInterrupted;
  RETURN_IF_ERROR(saved);
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
