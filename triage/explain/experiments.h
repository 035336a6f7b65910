// Chooses the cases from which a rule is learnt: those most likely to prove the present one wrong.
#pragma once

#include <span>

#include "triage/explain/trials.h"
#include "triage/explanation.h"

namespace tilefuzz {

struct LearntRule {
  std::string condition;
  std::vector<Explanation::Branch> branches;  // Each with the simplest failing case seen in it.
  bool fits = false;                          // No experiment went against it.
};

// Runs at most `budget` cases. `failure` ends with the step that fails.
LearntRule LearnRule(const Case& failure, std::span<const Failure> also_failing, Trials& trials,
                     int64_t budget);

}  // namespace tilefuzz
