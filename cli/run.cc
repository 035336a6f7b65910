// tilefuzz run
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/setup.h"
#include "reports/terminal.h"
#include "sweeps/run_folder.h"

namespace tilefuzz::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kDefaultTime(10);
constexpr std::chrono::seconds kBetweenSaves(5);

// Keeps the folder and the terminal up to date, so that a killed run has lost little.
class Recorder {
 public:
  explicit Recorder(const RunFolder& folder) : folder_(folder) {}

  RunListener Listener() {
    return {Interrupted, [this](const RunState& state) { OnProgress(state); },
            [this](const RunState& state, const Finding& finding) {
              return OnFinding(state, finding);
            }};
  }

  void EndSearch(const RunState& state, bool shrinks) {
    progress_.Clear();
    searching_ = false;
    if (shrinks && !state.findings.empty() && !Interrupted()) std::cerr << "Shrinking...\n";
  }

 private:
  void OnProgress(const RunState& state) {
    if (progress_.Due()) progress_.Show(DescribeCounts(state));
    if (Clock::now() < next_save_) return;
    next_save_ = Clock::now() + kBetweenSaves;
    folder_.SaveSummary(state).IgnoreError();  // The last save reports what is wrong.
  }

  absl::Status OnFinding(const RunState& state, const Finding& finding) {
    if (searching_) {
      progress_.Clear();
      std::cerr << Cat("Case ", finding.first_cases[0].index, " fails: ", finding.id, "\n");
    }
    RETURN_IF_ERROR(folder_.SaveFinding(state, finding));
    return folder_.SaveSummary(state);
  }

  const RunFolder& folder_;
  ProgressLine progress_;
  Clock::time_point next_save_;
  bool searching_ = true;
};

void PrintResults(const Options& options, const RunState& state, const RunFolder& folder) {
  if (options.json) std::cout << ToJsonDocument(SummaryOf(state));
  std::ostream& out = options.json ? std::cerr : std::cout;
  for (const Finding& finding : state.findings) {
    out << "\n" << DescribeFinding(finding, folder.path(), ReplayCommand(options));
  }
  out << "\n" << DescribeRun(state) << ". The results are in " << folder.path().string() << "\n";
}

}  // namespace

absl::StatusOr<ExitStatus> Run(const Options& options) {
  ASSIGN_OR_RETURN(const PropertySet properties, WantedProperties(options));
  ASSIGN_OR_RETURN(GeneratorSettings settings, WantedCases(options));
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool, StartTarget(options, options.jobs));
  ASSIGN_OR_RETURN(const Generator generator, GeneratorFor(std::move(settings), *pool));
  ASSIGN_OR_RETURN(const RunFolder folder, RunFolder::Create(options.output));
  CatchInterrupts();

  const TargetInfo& target = pool->info();
  RunState state = {options.seed.value_or(kDefaultSeed), target.name, target.version,
                    options.faults, generator.settings().ops};
  std::cerr << Printable(Cat("Fuzzing ", target.name, target.version.empty() ? "" : " ",
                             target.version, options.faults.empty() ? "" : " with ",
                             Join(options.faults), ", seed ", state.seed, ", ", pool->size(),
                             pool->size() == 1 ? " job\n" : " jobs\n"));
  SearchLimits limits = {options.cases, options.time};
  if (!limits.cases && !limits.time) limits.time = kDefaultTime;

  Recorder recorder(folder);
  Runner runner(generator, *pool, properties, recorder.Listener());
  absl::Status status = runner.Search(limits, state);
  recorder.EndSearch(state, status.ok() && !options.no_shrink);
  if (status.ok()) status = runner.Refine(state, !options.no_shrink);
  status.Update(folder.SaveSummary(state));
  PrintResults(options, state, folder);

  if (status.ok() && state.really_checked == 0)
    status = absl::UnavailableError("no case was really checked");
  const ExitStatus trouble = status.ok() ? ExitStatus::kClean : Complain(status);
  if (Interrupted()) return ExitStatus::kInterrupted;
  return MoreSerious(trouble, state.findings.empty() ? ExitStatus::kClean : ExitStatus::kFinding);
}

}  // namespace tilefuzz::cli
