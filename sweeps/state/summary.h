// summary.json, the machine-readable result of a run. docs/runs.md describes it.
#pragma once

#include <span>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

Json SummaryOf(const RunState& state, std::span<const Finding> findings);

// The ops of all suites.
std::vector<std::string> OpsOf(const RunState& state);

}  // namespace tilefuzz
