#include "cli/results.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/setup.h"
#include "reports/terminal.h"
#include "sweeps/summary.h"

namespace tilefuzz::cli {
namespace {

absl::Status Save(const RunState& state, std::span<const Finding> findings, RunFolder& folder) {
  RETURN_IF_ERROR(folder.SaveState(state));
  RETURN_IF_ERROR(folder.SaveResults(state, findings));
  return absl::OkStatus();
}

void Print(const RunState& state, std::span<const Finding> findings, const RunFolder& folder,
           bool as_json) {
  if (as_json) std::cout << ToJsonDocument(SummaryOf(state, findings));
  std::ostream& out = as_json ? std::cerr : std::cout;
  bool after_line = false;
  for (const Finding& finding : findings) {
    if (!after_line) out << "\n";
    out << DescribeFinding(state, finding, folder.path());
    after_line = finding.status != FindingStatus::kNew;
  }
  out << "\n"
      << DescribeRun(state, findings) << ". The results are in "
      << Printable(folder.path().string()) << "\n";
}

// A suite that was to check something and did not must not pass for clean behind the others. A
// shard may rightly get none of a corpus.
absl::Status CheckSomethingWasChecked(const RunState& state) {
  if (state.Total().really_checked == 0)
    return absl::UnavailableError("no case was really checked");
  for (const SuiteState& suite : state.suites) {
    if (suite.finished && suite.tally.cases > 0 && suite.tally.really_checked == 0) {
      return absl::UnavailableError(Cat(suite.settings.name, ": no case was really checked"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

ExitStatus SaveAndPrint(const RunState& state, RunFolder& folder, const Options& options) {
  const std::vector<Finding> findings = FindingsOf(state);
  absl::Status status = Save(state, findings, folder);
  Print(state, findings, folder, options.json);
  if (state.finished()) status.Update(CheckSomethingWasChecked(state));
  return MoreSerious(status.ok() ? ExitStatus::kClean : Complain(status),
                     FailsTheGate(state) ? ExitStatus::kFinding : ExitStatus::kClean);
}

}  // namespace tilefuzz::cli
