// The part of an exported test that uploads tensors, calls the ops, and checks all but values.
#pragma once

#include <string>
#include <vector>

#include "core/case/case.h"
#include "ops/spec/call.h"
#include "reports/export/ops.h"
#include "reports/export/python_syntax.h"

namespace tilefuzz::pytest {

struct CallSettings {
  const Chip& chip;
  bool validates_specs = false;  // Of outputs, beyond what the steps ask for.
};

struct Calls {
  Lines lines;
  std::vector<const Input*> uploaded;
  std::vector<TracedStep> valid_steps;  // The first ones, whose outputs exist.
  std::string cannot_go_on;             // Why TTNN cannot be asked for the rest of the case.
};

// Gives the reason why a target must refuse the call, if there is one.
absl::Status CheckValid(const TracedStep& step, const Chip& chip);

// Ends with the first upload or call that must be refused.
Calls WriteCalls(const Case& c, const CallSettings& settings, Scope& scope);

}  // namespace tilefuzz::pytest
