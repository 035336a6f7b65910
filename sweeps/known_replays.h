// Replays the cases that known issues hold: to see which are fixed, and which have grown.
#pragma once

#include <vector>

#include "sweeps/triage.h"

namespace tilefuzz {

// The cases that passed when an entry was written, and that now fail as it describes. They go to
// the first suite that has the entry and their ops.
void FindGrownIssues(const Study& study);

// Tries each known issue that is about a suite's ops, and that no failure has met.
void FindFixedIssues(const Study& study);

}  // namespace tilefuzz
