// Phrases that the terminal and the reports share. They are raw text, which each escapes in its own
// way.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

// "1 case", "1,200 cases".
std::string Counted(int64_t count, std::string_view noun);

// The calls as a user would write them, with a note if they run without values.
std::string DescribeCalls(const Case& c);
// "2 new findings, 1 known".
std::string DescribeStatuses(std::span<const Finding> findings);
// " on model and torch".
std::string DescribeTargets(const RunState& state);
// "20,000 cases in 3.1 s (6,451/s): 18,011 pass, 1,650 refused, ...".
std::string DescribeCounts(const Tally& tally);
// "Saved case tall-mean is not as expected: values broke".
std::string DescribeMiss(const UnexpectedCase& miss);
// "327 failures, first at case 14".
std::string DescribeOccurrence(const Finding& finding);

// Each of these is a sentence, or empty if there is nothing to say.

// "Never reached: abs, add", followed by `end`.
std::string DescribeOpsNotReached(const RunState& state, std::string_view end);
// Why a finding may not reproduce, or may not be minimal.
std::string_view CaveatOf(const Finding& finding);
// "It has 3 symptoms, in mean, var, std."
std::string DescribeMembers(const Finding& finding);
// "It passes with w 32 in place of 1."
std::string DescribeWorkaround(const Explanation& rule);

}  // namespace tilefuzz
