// How many cases each step of triage may run. All follow from the target's declared cost of a case.
// Counting cases, not seconds, keeps each result a pure function of the failure.
#pragma once

#include "properties/verdict.h"
#include "targets/target.h"

namespace tilefuzz {

struct Budgets {
  int confirm_tries;  // In fresh workers.
  int earlier_cases;  // To find which earlier cases a failure needs.
  int shrink;
  int root;
  int explain;
  int retries;  // To show that a flaky failure is fixed.
  // There is time to shrink several failures of one signature.
  bool is_ample;
};

// For the work on one failure. A hang or a crash costs more than the usual case.
Budgets BudgetsFor(const TargetInfo& target, const Verdict& verdict = {});

}  // namespace tilefuzz
