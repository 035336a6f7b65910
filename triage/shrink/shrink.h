// The loop that makes a failing case as simple as it can be while it fails in the same way.
#pragma once

#include "triage/budgets.h"
#include "triage/context.h"

namespace tilefuzz {

// Runs at most `budget` candidates.
Failure Shrink(Failure failure, const TriageContext& context, int budget);

// Records under "found" where the failure was seen. Replaying takes nothing from there.
void NoteFound(Failure& failure, const TargetInfo& target, const std::vector<std::string>& faults,
               std::optional<uint64_t> seed);

}  // namespace tilefuzz
