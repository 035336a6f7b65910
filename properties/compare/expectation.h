// What the reference expects of one step's values on a target of some precision.
#pragma once

#include <vector>

#include "core/status.h"
#include "core/tensor/precision.h"
#include "features/step_view.h"
#include "ops/spec/reference.h"

namespace tilefuzz {

// Names the override whose ops or condition cannot be read.
absl::Status CheckOverrides(const Precision& precision);

// With the overrides that apply to the step worked in, those of its configs included. They have
// passed CheckOverrides.
Precision PrecisionOfStep(const Precision& precision, const StepView& step);

// Inf, NaN, a denormal, or so large that it may overflow. Only a target whose precision has
// `special_values` is judged on these.
bool IsSpecial(double value);

// False for an op that is described without one.
bool HasReference(const OpSpec& op);

// The reference's intervals, for each output. Without `special_values`, the elements that depend on
// a special input are undetermined. Only a reference in Python can fail.
absl::StatusOr<std::vector<Expected>> ExpectedOutputs(const OpSpec& op,
                                                      const ReferenceInputs& inputs);

// What a target without any error may give. That is more than one value only where an op leaves a
// choice, such as the dtype in which a scalar is taken.
absl::StatusOr<std::vector<Expected>> ExactOutputs(const OpSpec& op, const ReferenceInputs& inputs);

}  // namespace tilefuzz
