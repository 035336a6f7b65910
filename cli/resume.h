// Decides whether `run` starts a new run or resumes a saved one, and with which settings.
#pragma once

#include "cli/options.h"
#include "sweeps/run_plan.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {

// Opens `folder` only when resuming: a new folder is created later, once the run can start.
absl::StatusOr<RunPlan> PlanNewOrResumedRun(const Options& options,
                                            std::optional<RunFolder>& folder);

}  // namespace tilefuzz::cli
