// tilefuzz run
#include <cstdlib>
#include <iostream>

#include "cli/commands/commands.h"
#include "cli/progress/recorder.h"
#include "cli/resume.h"
#include "cli/run_results.h"
#include "sweeps/runner.h"

namespace tilefuzz::cli {
namespace {

absl::Status RunAndRecord(Runner& runner, const Options& options, std::optional<RunFolder>& folder,
                          absl::Status& run_status) {
  RunWatcher watcher(runner.state(), /*prints_failures=*/true);
  RunListener listener = watcher.Listener();
  RETURN_IF_ERROR(runner.Prepare(listener));
  if (!folder) {
    ASSIGN_OR_RETURN(RunFolder created, RunFolder::Create(options.output));
    folder.emplace(std::move(created));
  }
  CatchInterrupts();
  RETURN_IF_ERROR(folder->SaveState(runner.state()));
  Recorder recorder(watcher, *folder, [&](const RunState& state) {
    std::_Exit(static_cast<int>(UnlessInterrupted(SaveAndPrint(state, *folder, options))));
  });
  listener.interrupted = [&] { return Interrupted() || recorder.failed(); };
  run_status = runner.Run(listener);
  run_status.Update(recorder.Stop());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> Run(const Options& options) {
  std::optional<RunFolder> folder;
  ASSIGN_OR_RETURN(RunPlan plan, PlanNewOrResumedRun(options, folder));
  plan.state.program = options.program;
  Runner runner(std::move(plan), options.jobs);
  CutOffAt(runner.time().CutOff());

  absl::Status run_status;
  RETURN_IF_ERROR(RunAndRecord(runner, options, folder, run_status));
  if (runner.ran_nothing_new()) {
    std::cerr
        << "The run had finished already, so nothing new was run. These are its old results.\n";
  }
  const ExitStatus status =
      SaveAndPrint(runner.state(), folder.value(), options, runner.WhyOldResultsAreInconclusive());
  return run_status.ok() ? status : MoreSerious(status, PrintError(run_status));
}

}  // namespace tilefuzz::cli
