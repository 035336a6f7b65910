#include "reports/wording.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "sweeps/state/inconclusive.h"

namespace tilefuzz {

std::string Counted(int64_t count, std::string_view noun) {
  return Cat(WithCommas(count), " ", noun, count == 1 ? "" : "s");
}

std::string DescribeCalls(const Case& c) { return Cat(c, c.shapes_only ? "(shapes only)\n" : ""); }

std::string DescribeOpsNotReached(const RunState& state, std::string_view end) {
  constexpr size_t kMostNames = 60;
  std::vector<std::string> ops = OpsNotReached(state);
  if (const size_t all = ops.size(); all > kMostNames) {
    ops.resize(kMostNames);
    ops.push_back(Cat("and ", all - kMostNames, " more, which summary.json lists"));
  }
  return ops.empty() ? "" : Cat("Never reached: ", Join(ops), end);
}

std::string_view CaveatOf(const Finding& finding) {
  switch (finding.confirmation.reproduces) {
    case Reproduces::kAfterEarlierCases:
      return "It needs earlier cases: in a fresh worker it fails only after the saved sequence.";
    case Reproduces::kFlaky:
      return "It is flaky: in a fresh worker it does not always fail, so it was not shrunk.";
    case Reproduces::kNotTried:
      return "The run ended before it was confirmed and shrunk; `shrink` and `explain` do that.";
    case Reproduces::kAlways:
      break;
  }
  return finding.cut_short ? "Time ran out during shrinking; continue with `shrink` and `explain`."
                           : "";
}

std::string DescribeStatuses(std::span<const Finding> findings) {
  if (findings.empty()) return "No findings";
  const int64_t new_ones = std::ranges::count(findings, FindingStatus::kNew, &Finding::status);
  std::string text = new_ones == 0 ? "No new findings" : Counted(new_ones, "new finding");
  for (const FindingStatus status : {FindingStatus::kKnown, FindingStatus::kFixed}) {
    const int64_t count = std::ranges::count(findings, status, &Finding::status);
    if (count > 0) text += Cat(", ", count, " ", status);
  }
  return text;
}

std::string DescribeTargets(const RunState& state) {
  std::set<std::string> targets;
  for (const SuiteState& suite : state.suites) {
    if (!suite.target.empty()) targets.insert(suite.target);
  }
  return targets.empty() ? "" : Cat(" on ", Join(targets, " and "));
}

std::string DescribeCounts(const Tally& tally) {
  const double rate = tally.seconds > 0 ? static_cast<double>(tally.cases) / tally.seconds : 0;
  std::vector<std::string> counts;
  for (size_t i = 0; i < tally.outcomes.size(); ++i) {
    counts.push_back(Cat(WithCommas(tally.outcomes[i]), " ", static_cast<Outcome>(i)));
  }
  return Cat(
      Counted(tally.cases, "case"), absl::StrFormat(" in %.1f s (", tally.seconds),
      rate < 100 ? absl::StrFormat("%.1f", rate) : WithCommas(static_cast<int64_t>(rate)),
      "/s): ", Join(counts),
      tally.resized > 0 ? Cat("; ", WithCommas(tally.resized), " more passed at other sizes") : "");
}

std::string DescribeMiss(const UnexpectedCase& miss) {
  return Cat("Saved case ", miss.name, " is not as expected: ", miss.reason);
}

std::string DescribeOccurrence(const Finding& finding) {
  return Cat(Counted(finding.count, "failure"), ", first at ",
             finding.saved_case.empty() ? Cat("case ", finding.first_case) : finding.saved_case);
}

std::string DescribeMembers(const Finding& finding) {
  if (finding.members.size() < 2) return "";
  return Cat("It has ", finding.members.size(), " symptoms, in ", Join(finding.ops()), ".");
}

std::string DescribeWorkaround(const Explanation& rule) {
  return rule.workaround.empty() ? "" : Cat("It passes with ", rule.workaround, ".");
}

}  // namespace tilefuzz
