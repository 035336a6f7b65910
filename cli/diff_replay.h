// Restarts the targets of two saved runs, so that `diff` can replay each run's findings on the
// other.
#pragma once

#include "cli/options.h"
#include "sweeps/diff.h"

namespace tilefuzz::cli {

RunDiff DiffWithReplay(const RunState& earlier, const RunState& later, const Options& options);

}  // namespace tilefuzz::cli
