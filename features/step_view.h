// One step of a case, as features and expressions see it.
#pragma once

#include "core/case/case.h"
#include "ops/spec/call.h"

namespace tilefuzz {

struct StepView {
  const Case& c;
  size_t index;  // Of the step.
  // An input that an earlier step made has the spec that the target gave it, if that is known.
  const TracedStep& traced;
};

}  // namespace tilefuzz
