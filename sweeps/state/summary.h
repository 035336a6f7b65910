// summary.json: what a program reads of a run. docs/runs.md describes it.
#pragma once

#include <span>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

Json SummaryOf(const RunState& state, std::span<const Finding> findings);

// All that some suite drew.
std::vector<std::string> OpsOf(const RunState& state);

}  // namespace tilefuzz
