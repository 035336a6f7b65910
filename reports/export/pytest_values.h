// The part of an exported test that reads tensors back and compares them with torch's results.
#pragma once

#include <span>

#include "core/case/case.h"
#include "ops/bindings/python_syntax.h"
#include "ops/spec/call.h"

namespace tilefuzz::python {

// `steps` are the case's first steps, which are valid and have been called.
absl::StatusOr<Lines> CheckValues(const Case& c, std::span<const TracedStep> steps, Scope& scope);

// Checks that the input still holds what was uploaded.
Lines CheckUnchanged(const Input& input, const Variables& variables);

}  // namespace tilefuzz::python
