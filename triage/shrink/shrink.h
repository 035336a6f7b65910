// The loop that makes a failing case as simple as it can be while it fails in the same way.
#pragma once

#include "triage/lab.h"

namespace tilefuzz {

// How many candidates a target is asked about. Counting these, not seconds, keeps the result a pure
// function of the case.
int ShrinkBudget(const TargetInfo& target, const Verdict& verdict);

// `failure.verdict` is a failure.
Failure Shrink(Failure failure, const Lab& lab, int budget);

// Records under "found" where the failure was seen. Replaying takes nothing from there.
void NoteFound(Failure& failure, const TargetInfo& target, const std::vector<std::string>& faults,
               std::optional<uint64_t> seed);

}  // namespace tilefuzz
