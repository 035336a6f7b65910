// The table of a network's calls, in words. The text is raw, and of bounded length.
#pragma once

#include <span>
#include <string>

#include "properties/headline.h"
#include "sweeps/state/call_table.h"

namespace tilefuzz {

// "Of 41 calls, 39 pass today, and 12 of those break with some change."
std::string DescribeCallTable(std::span<const CallRow> rows);

// Where the call was made, or else its name.
std::string TitleOf(const CallRow& row);
// "passes", "passes, values unchecked", "fails", "is refused".
std::string DescribeToday(const CallRow& row);
// The finding's id, if there is one, and the message.
std::string DescribeCause(const CallChanges& changed);
// "batch 2, 3; memory l1".
std::string DescribeChanges(std::span<const CallChanges> changes);

}  // namespace tilefuzz
