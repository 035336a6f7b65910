// The search for failures: a suite's cases are checked in parallel, and folded into its state in
// index order.
#pragma once

#include "core/cut_off.h"
#include "sweeps/state/run_state.h"
#include "sweeps/suite/run_listener.h"
#include "sweeps/suite/started_suite.h"

namespace tilefuzz {

// Goes on from `state.next_index`, and takes every `stride`th case until it has its cases or the
// time has come that `end` gives, which is asked again as results come in. Gives Unavailable if the
// target is lost, with all results in `state`.
absl::Status Search(const StartedSuite& suite, int stride,
                    const std::function<Clock::time_point()>& end, SuiteState& state,
                    const RunListener& listener);

}  // namespace tilefuzz
