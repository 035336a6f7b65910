// Works out how far the known issue for each new symptom may reach: no further than was seen to
// fail.
#pragma once

#include "sweeps/triage.h"

namespace tilefuzz {

// Runs no case, but draws those of the search again.
void FindScopes(const Study& study);

}  // namespace tilefuzz
