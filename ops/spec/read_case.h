// Reads a case from JSON. It lives beside the op specs because they know the arguments and
// defaults.
#pragma once

#include <string_view>

#include "core/case/case.h"
#include "core/json.h"

namespace tilefuzz {

// A case that loads may still be invalid: refusing that is the target's job.
absl::StatusOr<Case> ParseCase(std::string_view text);

// For a case inside another document.
Case ReadCase(const Field& root);

}  // namespace tilefuzz
