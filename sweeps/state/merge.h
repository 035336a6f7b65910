// Checks that two states belong to the same run, and combines them: for `--resume` and `merge`.
#pragma once

#include "sweeps/state/run_state.h"

namespace tilefuzz {

// Prepares `saved` to resume with the settings of `wanted`, a state with no results yet. They may
// differ only in settings that affect neither cases nor verdicts, such as the budget.
absl::Status PrepareResume(RunState& saved, const RunState& wanted);

// Whether the case that has this index in a suite of `other` has passed in a suite of `run`.
bool PassedSameCase(const RunState& run, size_t suite, const RunState& other, size_t other_suite,
                    int64_t index);

// Fails, leaving `into` unchanged, unless they are different run shards of one run.
absl::Status MergeShards(RunState& into, RunState other);

}  // namespace tilefuzz
