// When two states are of one run, and how they become one: by resuming it, or by joining its
// shards.
#pragma once

#include "sweeps/state/run_state.h"

namespace tilefuzz {

// Lets `saved` go on under the settings of `wanted`, which has no results yet. They may differ only
// in what changes neither the cases nor their verdicts, such as the budget.
absl::Status Continue(RunState& saved, const RunState& wanted);

// Whether the case that has this index in a suite of `other` has passed in a suite of `run`.
bool PassedSameCase(const RunState& run, size_t suite, const RunState& other, size_t other_suite,
                    int64_t index);

// Fails, with `into` as it was, unless they are different shards of one run.
absl::Status MergeShards(RunState& into, RunState other);

}  // namespace tilefuzz
