// tilefuzz baseline
#include "corpus/baseline.h"

#include <iostream>

#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "cli/progress/run_watcher.h"
#include "cli/settings.h"
#include "core/file.h"
#include "core/legible.h"
#include "reports/wording.h"
#include "sweeps/runner.h"
#include "sweeps/state/inconclusive.h"

namespace tilefuzz::cli {
namespace {

absl::StatusOr<RunPlan> Plan(const Options& options) {
  if (!HasExtension(options.output, ".jsonl")) {
    return Invalid("-o: ", options.output, " must end in .jsonl, as it holds a case on each line");
  }
  RETURN_IF_ERROR(CheckOutput(options.output, OutputKind::kBaseline, options));
  ASSIGN_OR_RETURN(RunSettings run, RunSettingsFromFlags(options));
  auto& [sweep, shard] = run;
  for (Suite& suite : sweep.suites) {
    if (FlagsOf(suite.target) != FlagsOf(sweep.suites[0].target)) {
      return Invalid("a baseline is for one target, and the sweep has several; give --target");
    }
    suite.shrink = suite.explain = false;
  }
  return PlanRun(std::move(sweep), shard);
}

absl::StatusOr<std::string> RecordBaseline(Runner& runner) {
  RunWatcher watcher(runner.state(), /*prints_failures=*/false);
  RunListener listener = watcher.Listener();
  RETURN_IF_ERROR(runner.Prepare(listener));
  CatchInterrupts();

  const SuiteState* suite = nullptr;
  listener.on_search = [&, announce = listener.on_search](const StartedSuite& live,
                                                          const SuiteState& state) {
    announce(live, state);
    suite = &state;
  };
  std::string lines;
  listener.on_case = [&](const Case& c, const Verdict& verdict) {
    const bool is_first = lines.empty();
    lines +=
        BaselineLine(c, {BehaviourOf(verdict), suite->settings.properties,
                         is_first ? suite->target : "", is_first ? suite->target_version : ""});
    lines += '\n';
  };
  RETURN_IF_ERROR(runner.SearchAll(listener));
  return lines;
}

}  // namespace

absl::StatusOr<ExitStatus> Baseline(const Options& options) {
  ASSIGN_OR_RETURN(RunPlan plan, Plan(options));
  Runner runner(std::move(plan), options.jobs);
  CutOffAt(runner.time().CutOff());
  ASSIGN_OR_RETURN(const std::string lines, RecordBaseline(runner));

  RunState run = runner.state();
  for (SuiteState& suite : run.suites) {
    suite.finished = true;
    if (!suite.searched && suite.stop_reason.empty())
      suite.stop_reason = "its search did not finish";
  }
  std::cerr << DescribeCounts(run.Total()) << "\n";
  // A partial baseline, or one that checked nothing, would let every later change pass.
  if (const ExitStatus status = PrintInconclusive(InconclusiveReasons(run));
      status != ExitStatus::kClean) {
    std::cerr << Legible(Cat(options.output, " was not written\n"));
    return status;
  }
  RETURN_IF_ERROR(WriteOutput(options.output, OutputKind::kBaseline, options, lines));
  std::cerr << DescribeOpsNotReached(run, "\n")
            << Legible(Cat("Saved. To see what has changed since:\n    ",
                           ShellQuote(options.program), " replay",
                           FlagsOf(run.suites[0].settings.target), " ", ShellQuote(options.output),
                           "\n"));
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
