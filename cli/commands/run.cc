// tilefuzz run
#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/progress/recorder.h"
#include "cli/run_results.h"
#include "cli/settings.h"
#include "sweeps/runner.h"
#include "sweeps/state/merge.h"

namespace tilefuzz::cli {
namespace {

// `run --resume --out DIR` needs no more.
bool NamesNoSettings(const Sweep& sweep, const Options& options) {
  return options.paths.empty() && !options.seed && options.shard.empty() && !sweep.budget.given() &&
         ToJson(sweep.suites[0]) == ToJson(Suite());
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
  if (const absl::Status same = Continue(saved, plan.state); !same.ok()) {
    return Invalid("the run in ", options.output, " cannot go on: ", MessageOf(same),
                   takes_saved ? "" : ". With only --resume and --out, it keeps its own settings");
  }
  plan.state = std::move(saved);
  return plan;
}

// Opens the folder if it holds a run to go on with. A new one is made only once the run can begin.
absl::StatusOr<RunPlan> Plan(const Options& options, std::optional<RunFolder>& folder) {
  if (options.resume && options.output.empty()) {
    return Invalid("--resume needs --out, the folder of the run");
  }
  ASSIGN_OR_RETURN(Sweep sweep, WantedSweep(options));
  ASSIGN_OR_RETURN(const Shard shard, WantedShard(options, sweep));
  if (options.resume && HoldsRun(options.output)) {
    ASSIGN_OR_RETURN(RunFolder opened, RunFolder::Open(options.output));
    RETURN_IF_ERROR(folder.emplace(std::move(opened)).CheckCanSave());
    return PlanResumedRun(std::move(sweep), shard, options);
  }
  if (options.resume && NamesNoSettings(sweep, options) && options.target.empty()) {
    return Invalid("--resume: ", options.output,
                   " holds no run to go on with; to start one there, give its settings too");
  }
  if (!options.output.empty()) RETURN_IF_ERROR(RunFolder::CheckFree(options.output));
  return PlanRun(std::move(sweep), shard);
}

ExitStatus Conclude(const RunState& state, RunFolder& folder, const Options& options,
                    const std::string& doubt = "") {
  const ExitStatus status = SaveAndPrint(state, folder, options, doubt);
  return Interrupted() ? ExitStatus::kInterrupted : status;
}

absl::Status RunAndRecord(Runner& runner, const Options& options, std::optional<RunFolder>& folder,
                          absl::Status& trouble) {
  RunWatcher watcher(runner.state(), /*tells_failures=*/true);
  RunListener listener = watcher.Listener();
  RETURN_IF_ERROR(runner.Prepare(listener));
  if (!folder) {
    ASSIGN_OR_RETURN(RunFolder created, RunFolder::Create(options.output));
    folder.emplace(std::move(created));
  }
  CatchInterrupts();
  RETURN_IF_ERROR(folder->SaveState(runner.state()));
  Recorder recorder(watcher, *folder, [&](const RunState& state) {
    std::_Exit(static_cast<int>(Conclude(state, *folder, options)));
  });
  listener.interrupted = [&] { return Interrupted() || recorder.failed(); };
  trouble = runner.Run(listener);
  trouble.Update(recorder.Stop());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> Run(const Options& options) {
  std::optional<RunFolder> folder;
  ASSIGN_OR_RETURN(RunPlan plan, Plan(options, folder));
  plan.state.program = options.program;
  Runner runner(std::move(plan), options.jobs);
  CutOffAt(runner.time().CutOff());

  absl::Status trouble;
  RETURN_IF_ERROR(RunAndRecord(runner, options, folder, trouble));
  if (runner.ran_nothing_new()) {
    std::cerr
        << "The run had finished already, so nothing new was run. These are its old results.\n";
  }
  const ExitStatus status =
      Conclude(runner.state(), folder.value(), options, runner.DoubtOnOldResults());
  return trouble.ok() ? status : MoreSerious(status, Complain(trouble));
}

}  // namespace tilefuzz::cli
