// How `run` and `merge` end: the folder is brought up to date, and the results are printed.
#pragma once

#include "cli/options.h"
#include "sweeps/run_folder.h"

namespace tilefuzz::cli {

// The state, and all that is made from it. Printing goes ahead even if saving fails.
ExitStatus SaveAndPrint(const RunState& state, RunFolder& folder, const Options& options);

}  // namespace tilefuzz::cli
