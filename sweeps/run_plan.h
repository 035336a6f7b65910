// A run that is about to start: its files are read, and each suite has its budget and its seed.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "sweeps/settings/sweep_file.h"
#include "sweeps/state/run_state.h"
#include "sweeps/suite/suite_cases.h"

namespace tilefuzz {

struct RunPlan {
  RunState state;
  std::vector<SuiteInputs> inputs;  // For each suite.
  std::optional<std::chrono::milliseconds> time_limit;
  bool was_finished = false;  // Before it was resumed.
};

// Reads every file that the sweep names, so that a bad one shows now and not hours later.
absl::StatusOr<RunPlan> PlanRun(Sweep sweep, Shard shard);

}  // namespace tilefuzz
