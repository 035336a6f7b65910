// Decides whether a whole run is inconclusive, by the rules of sweeps/tally/evidence.h.
#pragma once

#include <string>
#include <vector>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

// The reasons why the run is inconclusive even if nothing failed. Empty if there are none.
std::vector<std::string> InconclusiveReasons(const RunState& run);

// The ops that some suite could have drawn, and that no suite on its target called.
std::vector<std::string> OpsNotReached(const RunState& run);

}  // namespace tilefuzz
