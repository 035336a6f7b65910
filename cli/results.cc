#include "cli/results.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/setup.h"
#include "reports/run_reports.h"
#include "reports/terminal.h"
#include "sweeps/summary.h"

namespace tilefuzz::cli {
namespace {

absl::Status Save(const RunState& state, std::span<const Finding> findings, RunFolder& folder) {
  RETURN_IF_ERROR(folder.SaveState(state));
  RETURN_IF_ERROR(folder.SaveResults(state, findings));
  return WriteRunReports({state, findings, folder.path()});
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
