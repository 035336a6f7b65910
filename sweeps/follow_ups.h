// What a finding's reader asks next: does a real network's call fail too, and is it a regression?
#pragma once

#include "sweeps/triage.h"

namespace tilefuzz {

// Both come after the rules, and are left out with them.
void FindRealisticCases(const TriageWork& work);
// Of TTNN with no card: replays each minimal case on the installed releases before this one, until
// one passes.
void TryEarlierReleases(const TriageWork& work);

}  // namespace tilefuzz
