// Replays the cases stored in known issues, to find issues that are fixed or now break more cases.
#pragma once

#include <vector>

#include "sweeps/triage.h"

namespace tilefuzz {

// Finds cases that passed when an entry was written and now fail as it describes. Each is reported
// as a UnexpectedCase of the first suite that has the entry and one of the case's ops.
void FindWidenedIssues(const TriageWork& work);

// Replays each known issue for a suite's ops that no failure of this run matched.
void FindFixedIssues(const TriageWork& work);

}  // namespace tilefuzz
