// Decides which calls a known-issue entry for each new symptom may cover: only kinds that were seen
// to fail.
#pragma once

#include "sweeps/triage.h"

namespace tilefuzz {

// Regenerates the search's cases, but does not run them.
void FindScopes(const TriageWork& work);

}  // namespace tilefuzz
