// How `run` and `merge` end: the folder is brought up to date, and the results are printed.
#pragma once

#include "cli/options.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {

// The state, and all that is made from it.
absl::Status Save(const RunState& state, RunFolder& folder);

// Printing goes ahead even if saving fails. `doubt` is a further reason why this command is not
// green; the reports give it, but the state does not keep it.
ExitStatus SaveAndPrint(const RunState& state, RunFolder& folder, const Options& options,
                        const std::string& doubt = "");

}  // namespace tilefuzz::cli
