// The part of an exported test that uploads tensors, calls the ops, and checks everything but
// values.
#pragma once

#include <string>
#include <vector>

#include "core/case/case.h"
#include "ops/bindings/bindings.h"
#include "ops/bindings/python_syntax.h"
#include "ops/spec/call.h"

namespace tilefuzz::python {

struct CallSettings {
  const Chip& chip;
  bool validates_specs = false;  // Also check that each output's spec is valid.
};

struct Calls {
  Lines lines;
  std::vector<const Input*> uploaded;
  std::vector<TracedStep> valid_steps;  // The first ones, whose outputs exist.
  std::string skip_reason;              // Why the rest of the case cannot be written for TTNN.
};

// Returns the reason why a target must refuse the call, if there is one.
absl::Status CheckValid(const TracedStep& step, const Chip& chip);

// Ends with the first upload or call that must be refused.
Calls WriteCalls(const Case& c, const CallSettings& settings, Scope& scope);

}  // namespace tilefuzz::python
