// Holds a whole run to the rules of evidence.h.
#pragma once

#include <string>
#include <vector>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

// Why the run is not green even if nothing failed. None if it is conclusive.
std::vector<std::string> DoubtsOf(const RunState& run);

// The ops that some suite could have drawn, and that no suite on its target called.
std::vector<std::string> OpsNotReached(const RunState& run);

}  // namespace tilefuzz
