// What a person reads in the terminal. Text from cases and targets is made printable.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

// Each line indented by four spaces.
std::string Indented(std::string_view text);

// The calls as a user would write them, and what went wrong in which.
std::string DescribeFailure(const Case& c, const Verdict& verdict);

// The rule, its evidence and the workaround.
std::string DescribeRule(const Explanation& rule);

// A new one in full, with the command that replays it; a known or fixed one in a line.
std::string DescribeFinding(const RunState& state, const Finding& finding,
                            const std::filesystem::path& folder);

// The counts, and last a line with no end, such as "1 new finding on model".
std::string DescribeRun(const RunState& state, std::span<const Finding> findings);

}  // namespace tilefuzz
