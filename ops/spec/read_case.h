// Reads a case from JSON. It lives beside the op specs because they know the arguments and
// defaults.
#pragma once

#include <string_view>

#include "core/case/case.h"
#include "core/json.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {

// A case that loads may still be invalid: refusing that is the target's job.
absl::StatusOr<Case> ParseCase(std::string_view text);

// "ttnn.exp" is read as exp.
const OpSpec* FindOpAsWritten(const std::string& name);
const OpSpec& ReadOp(const Field& field);

// For a case inside another document.
Case ReadCase(const Field& root);

}  // namespace tilefuzz
