#include "reports/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace tilefuzz {
namespace {

std::string Share(int64_t part, int64_t whole, int decimals = 0) {
  return absl::StrFormat("%.*f%%", decimals,
                         100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string DescribeMisses(const RunState& state) {
  std::string text;
  for (const SuiteState& suite : state.suites) {
    for (const Miss& miss : suite.misses) {
      text += Cat("Saved case ", miss.name, " is not as expected: ", miss.reason, "\n");
    }
  }
  return text;
}

}  // namespace

std::string Counted(int64_t count, std::string_view noun) {
  return Cat(WithCommas(count), " ", noun, count == 1 ? "" : "s");
}

std::string_view Caveat(Reproduces reproduces) {
  switch (reproduces) {
    case Reproduces::kAfterEarlierCases:
      return "It needs earlier cases: in a fresh worker it fails only after those of the "
             "sequence.\n";
    case Reproduces::kFlaky:
      return "It is flaky: in a fresh worker it does not always fail, so it was not shrunk.\n";
    case Reproduces::kNotTried:
      return "The run ended before it was confirmed and shrunk.\n";
    case Reproduces::kAlways:
      break;
  }
  return "";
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

std::string DescribeExplanation(const Explanation& rule) {
  return Indented(Cat("rule: ", rule.condition, "\n", DescribeEvidence(rule), "\n",
                      rule.workaround.empty() ? "" : Cat("It passes with ", rule.workaround, ".")));
}

std::string DescribeFinding(const RunState& state, const Finding& finding,
                            const std::filesystem::path& folder) {
  const std::string link = finding.link.empty() ? "" : Cat(", ", finding.link);
  if (finding.status == FindingStatus::kFixed) {
    return Printable(Cat("fixed: ", finding.id, ": its case now passes", link, "\n"));
  }
  const std::string head = Cat(finding.id, ": ", Counted(finding.count, "failure"));
  if (finding.status == FindingStatus::kKnown) return Printable(Cat("known: ", head, link, "\n"));

  const SuiteState& suite = state.suites[finding.suite];
  std::string text = Printable(
      Cat(head, ", first at ",
          finding.saved_case.empty() ? Cat("case ", finding.first_case) : finding.saved_case,
          state.suites.size() > 1 ? Cat(" of ", suite.settings.name, ", on ", suite.target) : "",
          "\n"));
  if (!finding.best.c.source.empty()) text += Indented(Cat("source: ", finding.best.c.source));
  text += DescribeFailure(finding.best.c, finding.best.verdict);
  if (finding.rule) text += DescribeExplanation(*finding.rule);
  if (finding.members.size() > 1) {
    text += Indented(
        Cat("It shows in ", finding.members.size(), " ways, in ", Join(finding.ops()), "."));
  }
  return text + Indented(Cat(Caveat(finding.confirmation.reproduces), "$ ",
                             ReplayCommand(state, finding, folder)));
}

std::string DescribeCounts(const Tally& tally) {
  const double rate = tally.seconds > 0 ? static_cast<double>(tally.cases) / tally.seconds : 0;
  std::vector<std::string> counts;
  for (size_t i = 0; i < tally.outcomes.size(); ++i) {
    counts.push_back(Cat(WithCommas(tally.outcomes[i]), " ", static_cast<Outcome>(i)));
  }
  return Cat(Counted(tally.cases, "case"), absl::StrFormat(" in %.1f s (", tally.seconds),
             rate < 100 ? absl::StrFormat("%.1f", rate) : WithCommas(static_cast<int64_t>(rate)),
             "/s): ", Join(counts));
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

ProgressLine::ProgressLine()
    : on_terminal_(isatty(STDERR_FILENO) == 1),
      interval_(std::chrono::milliseconds(on_terminal_ ? 100 : 5000)),
      next_(std::chrono::steady_clock::now() + interval_) {}

void ProgressLine::Show(std::string_view text) {
  next_ = std::chrono::steady_clock::now() + interval_;
  if (!on_terminal_) {
    std::cerr << Cat(text, "\n");
    interval_ =
        std::min<std::chrono::steady_clock::duration>(interval_ * 2, std::chrono::minutes(5));
    return;
  }
  // A line that wraps cannot be redrawn.
  winsize window = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    text = text.substr(0, window.ws_col - 1);
  }
  std::cerr << Cat("\r", text, "\033[K");
  shown_ = true;
}

void ProgressLine::Clear() {
  if (std::exchange(shown_, false)) std::cerr << "\r\033[K";
}

}  // namespace tilefuzz
