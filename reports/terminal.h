// What a person reads in the terminal. Text from cases and targets is made printable.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include "sweeps/run_state.h"

namespace tilefuzz {

// "1 case", "1,200 cases".
std::string Counted(int64_t count, std::string_view noun);
// A line on why a finding may not replay as it stands, if there is a reason.
std::string_view Caveat(Reproduces reproduces);
// "2 new findings, 1 known", and " on model".
std::string DescribeStatuses(std::span<const Finding> findings);
std::string DescribeTargets(const RunState& state);

// Each line indented by four spaces.
std::string Indented(std::string_view text);

// The calls as a user would write them, and what went wrong in which.
std::string DescribeFailure(const Case& c, const Verdict& verdict);

// The rule, its evidence and the workaround.
std::string DescribeExplanation(const Explanation& rule);

// A line if it is known or fixed.
std::string DescribeFinding(const RunState& state, const Finding& finding,
                            const std::filesystem::path& folder);

// "20,000 cases in 3.1 s (6,451 a second): 18,011 pass, 1,650 refused, ...".
std::string DescribeCounts(const Tally& tally);
std::string DescribeRun(const RunState& state, std::span<const Finding> findings);

// On a terminal one line that is redrawn; in a log, a line now and then. It goes to stderr.
class ProgressLine {
 public:
  ProgressLine();

  // Whether it is time to show another.
  bool Due() const { return std::chrono::steady_clock::now() >= next_; }
  void Show(std::string_view text);
  // Call before printing anything else.
  void Clear();

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::duration interval_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace tilefuzz
