#include "reports/terminal/terminal.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "core/legible.h"
#include "properties/headline.h"
#include "reports/call_wording.h"
#include "reports/value_table.h"
#include "reports/wording.h"

namespace tilefuzz {
namespace {

std::string Share(int64_t part, int64_t whole, int decimals = 0) {
  return absl::StrFormat("%.*f%%", decimals,
                         100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string DescribeMisses(const RunState& state) {
  std::string text;
  for (const SuiteState& suite : state.suites) {
    for (const UnexpectedCase& miss : suite.misses) text += Cat(DescribeMiss(miss), "\n");
  }
  return text;
}

// A run may have hundreds of ops.
std::string FirstOf(std::vector<std::string> items, size_t most, std::string_view separator) {
  if (items.size() > most) {
    const std::string more = Cat("and ", items.size() - most, " more, in the report");
    items.resize(most);
    items.push_back(more);
  }
  return Join(items, separator);
}

// Only the ops that were checked least. The reports list every op.
std::string DescribeValues(const TargetCoverage& coverage, std::string_view where) {
  constexpr double kMinShareShown = 0.01;
  constexpr size_t kMostNames = 60;
  constexpr size_t kMostLines = 20;
  const bool has_values = !coverage.tally.values_by_op.empty();
  std::vector<std::string> unchecked;
  std::vector<std::string> untried;
  std::vector<std::string> stopped;
  std::vector<std::string> refused;
  for (const ValueRow& row : ValueRowsOf(coverage)) {
    if (row.share_unchecked >= kMinShareShown)
      unchecked.push_back(Cat(row.op, " ", row.UncheckedPercent()));
    if (!row.stopped_by.empty()) {
      stopped.push_back(Cat(row.op, ": ", row.stopped_by));
    } else if (row.valid > 0 && row.accepted == 0) {
      refused.push_back(row.op);
    } else if (has_values && row.passed == 0 && coverage.tally.evidence.Of(row.op).calls > 0) {
      untried.push_back(row.op);
    }
  }
  std::string text;
  for (const auto& [heading, ops] : {std::pair("Elements not checked", &unchecked),
                                     std::pair("No valid call accepted", &refused),
                                     std::pair("Never tried with values", &untried)}) {
    if (!ops->empty()) text += Cat(heading, where, ": ", FirstOf(*ops, kMostNames, ", "), "\n");
  }
  if (!stopped.empty())
    text +=
        Cat("Never passed with values", where, ":\n", Indented(FirstOf(stopped, kMostLines, "\n")));
  return Legible(text);
}

// Only the calls that do not pass today. The reports have every row.
std::string DescribeCallsAround(const RunReport& run) {
  constexpr size_t kMostCalls = 20;
  const std::vector<CallRow> rows = CallTableOf(run.state, run.findings);
  if (rows.empty()) return "";
  std::vector<std::string> broken;
  for (const CallRow& row : rows) {
    if (row.today && row.today->outcome != Outcome::kPass)
      broken.push_back(Cat(TitleOf(row), " ", DescribeToday(row), ": ", DescribeCause(*row.today)));
  }
  return Cat(DescribeCallTable(rows), " The table is in ",
             Legible((run.folder / "report.html").string()), "\n",
             Indented(FirstOf(broken, kMostCalls, "\n")), "\n");
}

// The bundled list of TTNN's bugs is opt-in, so suggest it when it covers new findings.
std::string HintAtTtnnIssues(const RunState& state, std::span<const Finding> findings) {
  if (!FailsTheGate(state)) return "";
  const std::vector<KnownIssue> issues = LoadKnownIssues({std::string(kTtnnIssues)}).value();
  const int64_t listed = std::ranges::count_if(findings, [&](const Finding& finding) {
    const SuiteState& suite = state.suites[finding.suite];
    const auto covers = [&](const KnownIssue& issue) {
      return issue.AppliesTo({.name = suite.target, .version = suite.target_version}) &&
             issue.AccountsFor(finding.best.c, finding.best.verdict);
    };
    return finding.status == FindingStatus::kNew && std::ranges::any_of(issues, covers);
  });
  if (listed == 0) return "";
  return Cat("The list of TTNN's bugs that comes with tilefuzz has ", listed,
             " of them; add `--known ", kTtnnIssues, "` to treat those as known\n");
}

std::string NotesOnOtherReleases(const RunState& state) {
  std::set<std::string> notes;
  for (const SuiteState& suite : state.suites) {
    notes.insert(NoteOnOtherReleases(suite.settings.known,
                                     {.name = suite.target, .version = suite.target_version}));
  }
  return Legible(Join(notes, ""));
}

}  // namespace

std::string Indented(std::string_view text) {
  std::string indented;
  for (const absl::string_view line : absl::StrSplit(Legible(text), '\n', absl::SkipEmpty())) {
    indented += Cat("    ", std::string(line), "\n");
  }
  return indented;
}

std::string DescribeFailure(const Case& c, const Verdict& verdict) {
  const std::string step = c.steps.size() > 1 ? Cat(" in step ", verdict.step) : "";
  return Indented(
      Cat(DescribeCalls(c), *verdict.property, " broke", step, ": ", verdict.FullMessage()));
}

std::string DescribeRule(const Explanation& rule) {
  return Indented(Cat(rule.has_rule() ? Cat("rule: ", rule.condition, "\n") : "",
                      DescribeEvidence(rule), "\n", DescribeWorkaround(rule)));
}

std::string DescribeExplanation(const Explanation& explanation, const Failure& shrunk) {
  std::string text =
      Cat(explanation.has_rule() ? Cat("It fails when\n", Indented(explanation.condition)) : "",
          DescribeEvidence(explanation), "\n\nThe smallest case:\n",
          DescribeFailure(shrunk.c, shrunk.verdict));
  for (size_t i = 1; i < explanation.branches.size(); ++i) {
    const Explanation::Branch& branch = explanation.branches[i];
    text += Cat("\nThe smallest with ", branch.condition, ":\n",
                Indented(Legible(ToString(branch.shrunk))));
  }
  if (!explanation.nearest_pass) return Cat(text, "\nNo nearby case was found that passes.\n");
  return Cat(text, "\nThe nearest case that passes has ", Legible(explanation.workaround), ":\n",
             Indented(Legible(ToString(*explanation.nearest_pass))));
}

std::string DescribeFinding(const RunState& state, const Finding& finding,
                            const std::filesystem::path& folder) {
  const std::string link = finding.link.empty() ? "" : Cat(", ", finding.link);
  if (finding.status == FindingStatus::kFixed) {
    return Legible(Cat("fixed: ", finding.id, ": its case now passes", link, "\n"));
  }
  if (finding.status == FindingStatus::kKnown) {
    return Legible(Cat("known: ", finding.id, ": ", Counted(finding.count, "failure"), link, "\n"));
  }
  const SuiteState& suite = state.suites[finding.suite];
  const std::string place =
      state.suites.size() > 1 ? Cat(" of ", suite.settings.name, ", on ", suite.target) : "";
  std::string text = Legible(Cat(finding.id, ": ", DescribeOccurrence(finding), place, "\n"));
  text += Indented(Cat(finding.title(), "\n", finding.why_unusual()));
  if (!finding.best.c.source.empty()) text += Indented(Cat("source: ", finding.best.c.source));
  text += DescribeFailure(finding.best.c, finding.best.verdict);
  if (finding.at_real_size)
    text += Indented(Cat("At a network's size: ", (folder / finding.real_size_path()).string()));
  if (finding.rule) text += DescribeRule(*finding.rule);
  return text + Indented(Cat(DescribeEarlierReleases(finding), "\n", DescribeMembers(finding), "\n",
                             CaveatOf(finding), "\n$ ", ReplayCommand(state, finding, folder)));
}

std::string DescribeRun(const RunState& state, std::span<const Finding> findings) {
  const Tally tally = state.Total();
  std::string text = DescribeCounts(tally) + "\n";
  const HardCases& hard = tally.hard;
  if (const int64_t passed = hard.passed_with_values; passed > 0) {
    text += Cat(
        "Of ", WithCommas(passed), " that passed with values: ", Share(hard.unaligned, passed),
        " not tile-aligned, ", Share(hard.sharded, passed), " sharded, ",
        tally.variants.empty() ? "" : Cat(Share(hard.multi_core, passed), " on several cores, "),
        Share(hard.chains, passed), " chains\n");
  }
  if (tally.judged_elements > 0) {
    text +=
        Cat("Of ", Counted(tally.judged_elements, "output element"), ", ",
            Share(tally.undetermined_elements, tally.judged_elements, 2), " were undetermined\n");
  }
  const std::vector<TargetCoverage> targets = CoverageByTarget(state);
  for (const TargetCoverage& coverage : targets) {
    text += DescribeValues(coverage, targets.size() > 1 ? Cat(" on ", coverage.target) : "");
  }
  text += DescribeOpsNotReached(state, "\n");
  for (const auto& [kind, errors] : tally.errors) {
    text += Cat(Counted(errors.count, "error"), ", first at case ", errors.first_case, ": ",
                Legible(errors.message), "\n");
  }
  if (tally.skipped > 0) {
    text += Cat(Counted(tally.skipped, "case"),
                " skipped, because their ops spent too long in crashes and hangs\n");
  }
  return text +
         Legible(DescribeMisses(state) + DescribeStatuses(findings) + DescribeTargets(state));
}

std::string DescribeResults(const RunReport& run) {
  std::string text;
  bool after_one_liner = false;  // No blank line follows a known or fixed finding.
  for (const Finding& finding : run.findings) {
    text += Cat(after_one_liner ? "" : "\n", DescribeFinding(run.state, finding, run.folder));
    after_one_liner = finding.status != FindingStatus::kNew;
  }
  return Cat(text, "\n", DescribeCallsAround(run), DescribeRun(run.state, run.findings),
             ". The results are in ", Legible(run.folder.string()), "\n",
             NotesOnOtherReleases(run.state), HintAtTtnnIssues(run.state, run.findings));
}

std::string DescribeEntries(std::span<const KnownIssue> entries) {
  std::string text;
  for (const KnownIssue& entry : entries) {
    const std::string scope =
        entry.only.empty()
            ? Cat("when ", entry.condition.text())
            : Cat("in ", Counted(std::ssize(entry.only), "case"), " where it occurred");
    text += Legible(Cat(entry.id, ": ", entry.properties[0], " ", scope, "\n"));
  }
  if (std::ranges::all_of(entries, [](const KnownIssue& x) { return x.only.empty(); })) return text;
  return text +
         "An entry with `only` has no rule that the run confirmed, so the same bug in other "
         "cases will be new.\nTo cover those too, write its `condition` yourself, and delete "
         "`only`.\n";
}

}  // namespace tilefuzz
