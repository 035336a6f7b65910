// One suite of a run from start to end: the search, the triage, and the look at known issues.
#pragma once

#include "sweeps/run_state.h"
#include "sweeps/sweep_file.h"
#include "sweeps/triage.h"

namespace tilefuzz {

// A run that is about to start.
struct RunPlan {
  RunState state;
  std::vector<SuiteInputs> inputs;  // For each suite.
};

// Reads every file that the sweep names, so that a bad one shows now and not hours later.
absl::StatusOr<RunPlan> PlanRun(Sweep sweep, Shard shard);

// Does what `state` still lacks. `on_searched` is called between the search and the triage.
absl::Status RunSuite(
    const LiveSuite& suite, int shard_count, SuiteState& state, const RunListener& listener = {},
    const std::function<void()>& on_searched = [] {});

}  // namespace tilefuzz
