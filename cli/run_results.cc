#include "cli/run_results.h"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/settings.h"
#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/run_markdown.h"
#include "reports/terminal/terminal.h"
#include "sweeps/state/doubts.h"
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

// Nothing is set aside unasked, so one who meets our own findings again is told how.
std::string HintAtTtnnIssues(const RunState& state, std::span<const Finding> findings) {
  if (!FailsTheGate(state)) return "";
  const std::vector<KnownIssue> issues = LoadKnownIssues({std::string(kTtnnIssues)}).value();
  const int64_t met = std::ranges::count_if(findings, [&](const Finding& finding) {
    const SuiteState& suite = state.suites[finding.suite];
    const auto lists_it = [&](const KnownIssue& issue) {
      return issue.SpeaksOf({.name = suite.target, .version = suite.target_version}) &&
             issue.AccountsFor(finding.best.c, finding.best.verdict);
    };
    return finding.status == FindingStatus::kNew && std::ranges::any_of(issues, lists_it);
  });
  if (met == 0) return "";
  return Cat("The list of TTNN's bugs that comes with tilefuzz has ", met,
             " of them; add `--known ", kTtnnIssues, "` to set those aside\n");
}

std::string NotesOnOtherReleases(const RunState& state) {
  std::set<std::string> notes;
  for (const SuiteState& suite : state.suites) {
    notes.insert(NoteOnOtherReleases(suite.settings.known,
                                     {.name = suite.target, .version = suite.target_version}));
  }
  return Printable(Join(notes, ""));
}

void Print(const RunState& state, std::span<const Finding> findings, const RunFolder& folder,
           bool as_json) {
  if (as_json) std::cout << ToJsonDocument(SummaryOf(state, findings));
  std::ostream& out = as_json ? std::cerr : std::cout;
  // Known and fixed ones take a line each, and stand together.
  bool follows_one_line = false;
  for (const Finding& finding : findings) {
    out << (follows_one_line ? "" : "\n") << DescribeFinding(state, finding, folder.path());
    follows_one_line = finding.status != FindingStatus::kNew;
  }
  out << "\n"
      << DescribeRun(state, findings) << ". The results are in "
      << Printable(folder.path().string()) << "\n"
      << NotesOnOtherReleases(state) << HintAtTtnnIssues(state, findings);
}

}  // namespace

absl::Status Save(const RunState& state, RunFolder& folder) {
  RETURN_IF_ERROR(folder.SaveState(state));
  return SaveResults(state, FindingsOf(state), folder);
}

ExitStatus SaveAndPrint(const RunState& state, RunFolder& folder, const Options& options,
                        const std::string& doubt) {
  RunState shown = state;
  if (!doubt.empty()) shown.suites[0].trouble = doubt;
  const std::vector<Finding> findings = FindingsOf(shown);
  absl::Status saved = folder.SaveState(state);
  if (saved.ok()) saved = SaveResults(shown, findings, folder);
  Print(shown, findings, folder, options.json);
  std::cout.flush();
  ExitStatus status = ComplainOfDoubts(DoubtsOf(shown));
  if (FailsTheGate(state)) status = ExitStatus::kFinding;
  return saved.ok() ? status : Complain(saved);
}

}  // namespace tilefuzz::cli
