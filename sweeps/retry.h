// Whether a case that once failed is fixed. One pass does not show that of a flaky failure.
#pragma once

#include <cstdint>

#include "corpus/known/known.h"
#include "sweeps/state/run_state.h"
#include "triage/context.h"

namespace tilefuzz {

Recurrence RecurrenceOf(const RunState& run, const Finding& finding);

// So many passes in a row would come about once in 500 times, were the bug still there. At most
// `most` + 1.
int64_t PassesNeeded(const Recurrence& recurrence, int64_t most);

struct Retried {
  Verdict verdict;      // The last.
  bool enough = false;  // It never failed, and was tried as often as its rate calls for.
};

// Checks the case again and again, until it fails or cannot be checked, or that is enough.
Retried Retry(const Case& c, const Recurrence& recurrence, const TriageContext& context);

}  // namespace tilefuzz
