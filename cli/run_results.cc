#include "cli/run_results.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/run_markdown.h"
#include "reports/terminal/terminal.h"
#include "sweeps/state/inconclusive.h"
#include "sweeps/state/summary.h"

namespace tilefuzz::cli {
namespace {

absl::Status SaveResults(const RunState& state, std::span<const Finding> findings,
                         RunFolder& folder) {
  const RunReport run = {state, findings, folder.path()};
  return folder.SaveResults(state, findings,
                            {{kJUnitFile, JUnitReport(run)},
                             {kMarkdownFile, MarkdownReport(run)},
                             {kHtmlFile, HtmlReport(run)}});
}

}  // namespace

absl::Status SaveResults(const RunState& state, RunFolder& folder) {
  return SaveResults(state, FindingsOf(state), folder);
}

ExitStatus SaveAndPrint(const RunState& state, RunFolder& folder, const Options& options,
                        const std::string& doubt) {
  RunState shown = state;
  if (!doubt.empty()) shown.suites[0].stop_reason = doubt;
  const std::vector<Finding> findings = FindingsOf(shown);
  absl::Status saved = folder.SaveState(state);
  if (saved.ok()) saved = SaveResults(shown, findings, folder);
  if (options.json) std::cout << ToJsonDocument(SummaryOf(shown, findings));
  (options.json ? std::cerr : std::cout) << DescribeResults({shown, findings, folder.path()});
  std::cout.flush();
  ExitStatus status = PrintInconclusive(InconclusiveReasons(shown));
  if (FailsTheGate(state)) status = ExitStatus::kFinding;
  return saved.ok() ? status : PrintError(saved);
}

}  // namespace tilefuzz::cli
