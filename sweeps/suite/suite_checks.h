// What must hold before a suite's search begins or goes on.
#pragma once

#include <cstdint>

#include "core/cut_off.h"
#include "sweeps/state/run_state.h"
#include "sweeps/suite/started_suite.h"

namespace tilefuzz {

// Notes what the target says of itself. Fails if that differs from what the state has noted.
absl::Status NoteTarget(const StartedSuite& suite, SuiteState& state);

// Fails if the suite names a chip that the target's device cannot be.
absl::Status CheckChip(const StartedSuite& suite);

// A library can change while its version stays, so up to `most` of the cases that passed are run
// again. Fails if one no longer passes, and otherwise gives how many were run.
absl::StatusOr<int64_t> Recheck(const StartedSuite& suite, const SuiteState& state, int64_t most,
                                Clock::time_point end);

}  // namespace tilefuzz
