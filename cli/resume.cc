#include "cli/resume.h"

#include <nlohmann/json.hpp>

#include "cli/settings.h"
#include "sweeps/state/merge.h"

namespace tilefuzz::cli {
namespace {

// `run --resume --out DIR` alone means the saved settings.
bool NamesNoSettings(const Sweep& sweep, const Options& options) {
  return options.paths.empty() && !options.seed && options.shard.empty() && !sweep.budget.given() &&
         ToJson(sweep.suites[0]) == ToJson(options.project);
}

absl::StatusOr<RunPlan> PlanResumedRun(Sweep sweep, Shard shard, const Options& options) {
  ASSIGN_OR_RETURN(RunState saved, LoadRun(options.output));
  const bool takes_saved = NamesNoSettings(sweep, options);
  if (takes_saved) {
    sweep = {.seed = saved.seed, .suites = {}};
    for (const SuiteState& suite : saved.suites) sweep.suites.push_back(suite.settings);
    shard = {*saved.shards.begin(), saved.shard_count};
  }
  if (sweep.seed_source) sweep.seed = saved.seed;
  ASSIGN_OR_RETURN(RunPlan plan, PlanRun(std::move(sweep), shard));
  plan.was_finished = saved.finished();
  if (const absl::Status same = PrepareResume(saved, plan.state); !same.ok()) {
    return Invalid("the run in ", options.output, " cannot be resumed: ", MessageOf(same),
                   takes_saved ? "" : ". With only --resume and --out, it keeps its own settings");
  }
  plan.state = std::move(saved);
  return plan;
}

}  // namespace

absl::StatusOr<RunPlan> PlanNewOrResumedRun(const Options& options,
                                            std::optional<RunFolder>& folder) {
  if (options.resume && options.output.empty()) {
    return Invalid("--resume needs --out, the folder of the run");
  }
  ASSIGN_OR_RETURN(RunSettings run, RunSettingsFromFlags(options));
  auto& [sweep, shard] = run;
  if (options.resume && HoldsRun(options.output)) {
    ASSIGN_OR_RETURN(RunFolder opened, RunFolder::Open(options.output));
    RETURN_IF_ERROR(folder.emplace(std::move(opened)).CheckCanSave());
    return PlanResumedRun(std::move(sweep), shard, options);
  }
  if (options.resume && NamesNoSettings(sweep, options) && options.target.empty()) {
    return Invalid("--resume: ", options.output,
                   " holds no run to resume; to start one there, give its settings too");
  }
  if (!options.output.empty()) RETURN_IF_ERROR(RunFolder::CheckFree(options.output));
  return PlanRun(std::move(sweep), shard);
}

}  // namespace tilefuzz::cli
