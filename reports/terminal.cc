#include "reports/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace tilefuzz {
namespace {

std::string Counted(int64_t count, std::string_view noun) {
  return Cat(WithCommas(count), " ", noun, count == 1 ? "" : "s");
}

std::string Share(int64_t part, int64_t whole, int decimals = 0) {
  return absl::StrFormat("%.*f%%", decimals,
                         100.0 * static_cast<double>(part) / static_cast<double>(whole));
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

std::string DescribeFinding(const Finding& finding, const std::filesystem::path& folder,
                            std::string_view replay_command) {
  const bool in_sequence = !finding.confirmation.earlier.empty();
  const std::filesystem::path path =
      folder / (in_sequence ? finding.sequence_path() : finding.path());
  return Cat(finding.id, ": ", Counted(finding.count, "failure"), ", first at case ",
             finding.first_cases[0].index, "\n",
             DescribeFailure(finding.best.c, finding.best.verdict),
             Indented(Cat(Caveat(finding.confirmation.reproduces), "$ ", replay_command,
                          in_sequence ? " --jobs 1 " : " ", ShellQuote(path.string()))));
}

std::string DescribeCounts(const RunState& state) {
  const double rate = state.seconds > 0 ? static_cast<double>(state.cases) / state.seconds : 0;
  std::vector<std::string> counts;
  for (size_t i = 0; i < state.outcomes.size(); ++i) {
    counts.push_back(Cat(WithCommas(state.outcomes[i]), " ", static_cast<Outcome>(i)));
  }
  return Cat(Counted(state.cases, "case"), absl::StrFormat(" in %.1f s (", state.seconds),
             rate < 100 ? absl::StrFormat("%.1f", rate) : WithCommas(static_cast<int64_t>(rate)),
             "/s): ", Join(counts));
}

std::string DescribeRun(const RunState& state) {
  std::string text = DescribeCounts(state) + "\n";
  const HardCases& hard = state.hard;
  if (const int64_t passed = hard.passed_with_values; passed > 0) {
    text += Cat(
        "Of ", WithCommas(passed), " that passed with values: ", Share(hard.unaligned, passed),
        " not tile-aligned, ", Share(hard.sharded, passed), " sharded, ",
        state.variants.empty() ? "" : Cat(Share(hard.multi_core, passed), " on several cores, "),
        Share(hard.chains, passed), " chains\n");
  }
  if (state.judged_elements > 0) {
    text +=
        Cat("Of ", Counted(state.judged_elements, "output element"), ", ",
            Share(state.undetermined_elements, state.judged_elements, 2), " were undetermined\n");
  }
  for (const auto& [kind, errors] : state.errors) {
    text += Cat(Counted(errors.count, "error"), ", first at case ", errors.first_case, ": ",
                Printable(errors.message), "\n");
  }
  return Cat(
      text, state.findings.empty() ? "No findings" : Counted(std::ssize(state.findings), "finding"),
      " on ", Printable(state.target));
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
