// Fills in what a run's state lacks if it was saved in format 1.
#pragma once

#include "sweeps/state/run_state.h"

namespace tilefuzz {

void MigrateFromFormat1(RunState& state);

}  // namespace tilefuzz
