// The loop that makes a failing case as simple as it can be while it fails in the same way.
#pragma once

#include <functional>

#include "properties/check.h"

namespace tilefuzz {

struct Failure {
  Case c;
  Verdict verdict;
};

// How many candidates a target is asked about. Counting these, not seconds, keeps the result a pure
// function of the case.
int ShrinkBudget(const TargetInfo& target, const Verdict& verdict);

// `failure.verdict` is a failure. When `stop` says so, the best case so far is returned.
Failure Shrink(Failure failure, Target& target, const CheckOptions& options, int budget,
               const std::function<bool()>& stop = nullptr);

// Records under "found" where the failure was seen. Replaying takes nothing from there.
void NoteFound(Failure& failure, const TargetInfo& target, const std::vector<std::string>& faults,
               std::optional<uint64_t> seed);

}  // namespace tilefuzz
