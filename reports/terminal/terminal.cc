#include "reports/terminal/terminal.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "reports/value_table.h"
#include "reports/wording.h"
#include "sweeps/state/doubts.h"

namespace tilefuzz {
namespace {

std::string Share(int64_t part, int64_t whole, int decimals = 0) {
  return absl::StrFormat("%.*f%%", decimals,
                         100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string DescribeMisses(const RunState& state) {
  std::string text;
  for (const SuiteState& suite : state.suites) {
    for (const Miss& miss : suite.misses) text += Cat(DescribeMiss(miss), "\n");
  }
  return text;
}

// The reports have every op. Here are those that the run says least about.
std::string DescribeValues(const TargetCoverage& coverage, std::string_view where) {
  constexpr double kLeastShareTold = 0.01;
  std::vector<std::string> unjudged;
  std::vector<std::string> untried;
  std::string stopped;
  for (const ValueRow& row : ValueRowsOf(coverage)) {
    if (row.share_not_judged >= kLeastShareTold)
      unjudged.push_back(Cat(row.op, " ", row.NotJudged()));
    if (!row.stopped_by.empty()) {
      stopped += Indented(Cat(row.op, ": ", row.stopped_by));
    } else if (row.passed == 0 && coverage.tally.evidence.Of(row.op).calls > 0) {
      untried.push_back(row.op);
    }
  }
  std::string text;
  if (!unjudged.empty()) text += Cat("Elements not judged", where, ": ", Join(unjudged), "\n");
  if (!untried.empty()) text += Cat("Never tried with values", where, ": ", Join(untried), "\n");
  if (!stopped.empty()) text += Cat("Never passed with values", where, ":\n", stopped);
  return Printable(text);
}

}  // namespace

std::string Indented(std::string_view text) {
  std::string indented;
  for (const absl::string_view line : absl::StrSplit(Printable(text), '\n', absl::SkipEmpty())) {
    indented += Cat("    ", std::string(line), "\n");
  }
  return indented;
}

std::string DescribeFailure(const Case& c, const Verdict& verdict) {
  const std::string step = c.steps.size() > 1 ? Cat(" in step ", verdict.step) : "";
  return Indented(Cat(c, c.shapes_only ? "(shapes only)\n" : "", *verdict.property, " broke", step,
                      ": ", verdict.FullMessage()));
}

std::string DescribeRule(const Explanation& rule) {
  return Indented(
      Cat("rule: ", rule.condition, "\n", DescribeEvidence(rule), "\n", DescribeWorkaround(rule)));
}

std::string DescribeFinding(const RunState& state, const Finding& finding,
                            const std::filesystem::path& folder) {
  const std::string link = finding.link.empty() ? "" : Cat(", ", finding.link);
  if (finding.status == FindingStatus::kFixed) {
    return Printable(Cat("fixed: ", finding.id, ": its case now passes", link, "\n"));
  }
  if (finding.status == FindingStatus::kKnown) {
    return Printable(
        Cat("known: ", finding.id, ": ", Counted(finding.count, "failure"), link, "\n"));
  }
  const SuiteState& suite = state.suites[finding.suite];
  const std::string place =
      state.suites.size() > 1 ? Cat(" of ", suite.settings.name, ", on ", suite.target) : "";
  std::string text = Printable(Cat(finding.id, ": ", DescribeOccurrence(finding), place, "\n"));
  if (!finding.best.c.source.empty()) text += Indented(Cat("source: ", finding.best.c.source));
  text += DescribeFailure(finding.best.c, finding.best.verdict);
  if (finding.rule) text += DescribeRule(*finding.rule);
  return text + Indented(Cat(DescribeMembers(finding), "\n", CaveatOf(finding), "\n$ ",
                             ReplayCommand(state, finding, folder)));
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
  if (const std::vector<std::string> ops = OpsNotReached(state); !ops.empty()) {
    text += Cat("Never reached: ", Join(ops), "\n");
  }
  for (const auto& [kind, errors] : tally.errors) {
    text += Cat(Counted(errors.count, "error"), ", first at case ", errors.first_case, ": ",
                Printable(errors.message), "\n");
  }
  if (tally.skipped > 0) {
    text +=
        Cat(Counted(tally.skipped, "case"),
            " skipped, of ops whose crashes and hangs took more than their share of the time\n");
  }
  return text +
         Printable(DescribeMisses(state) + DescribeStatuses(findings) + DescribeTargets(state));
}

}  // namespace tilefuzz
