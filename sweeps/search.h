// The search for failures: a suite's cases are checked in parallel, and folded into its state in
// index order.
#pragma once

#include "sweeps/run_state.h"
#include "sweeps/triage.h"

namespace tilefuzz {

// Goes on from `state.next_index`, and takes every `stride`th case until the budget is spent. Gives
// Unavailable if the target is lost, with all results in `state`.
absl::Status Search(const LiveSuite& suite, int stride, SuiteState& state,
                    const RunListener& listener);

}  // namespace tilefuzz
