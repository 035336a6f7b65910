// Failures, findings and runs as terminal text. Text from cases and targets is made printable.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "corpus/known/known.h"
#include "reports/run_report.h"

namespace tilefuzz {

// Each line indented by four spaces.
std::string Indented(std::string_view text);

// The calls as a user would write them, and what went wrong in which step.
std::string DescribeFailure(const Case& c, const Verdict& verdict);

// The rule if there is one, the evidence and the workaround.
std::string DescribeRule(const Explanation& rule);

// What `explain` prints: the rule, the smallest failing cases and the nearest passing one.
std::string DescribeExplanation(const Explanation& explanation, const Failure& shrunk);

// A new finding in full, with the command that replays it; a known or fixed one in a line.
std::string DescribeFinding(const RunState& state, const Finding& finding,
                            const std::filesystem::path& folder);

// The counts, ending with a line such as "1 new finding on model", with no newline.
std::string DescribeRun(const RunState& state, std::span<const Finding> findings);

// What `run` and `merge` print: the findings, the counts, and hints about known issues.
std::string DescribeResults(const RunReport& run);

// What `known add` prints for the entries that it wrote.
std::string DescribeEntries(std::span<const KnownIssue> entries);

}  // namespace tilefuzz
