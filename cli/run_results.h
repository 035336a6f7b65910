// Saves a run's state and reports to its folder, and prints its results.
#pragma once

#include "cli/options.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {

// All but the state: the findings and the reports.
absl::Status SaveResults(const RunState& state, RunFolder& folder);

// Prints even if saving fails. `doubt` is an extra reason why the result is inconclusive; it goes
// into the reports, but not into the saved state.
ExitStatus SaveAndPrint(const RunState& state, RunFolder& folder, const Options& options,
                        const std::string& doubt = "");

}  // namespace tilefuzz::cli
