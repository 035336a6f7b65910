// Changes that can be made to a case of any op, and that often cure a failure. Two failures that
// the same changes cure have much the same rule.
#pragma once

#include <optional>
#include <vector>

#include "core/case/case.h"

namespace tilefuzz {

// One entry for each change, in a fixed order. It is empty if the change does nothing to this case,
// or would make a valid one invalid.
std::vector<std::optional<Case>> Probes(const Case& c, const Chip& chip);

// The case in another layout or dtype. It is no simpler there, but may shrink further.
std::vector<Case> Detours(const Case& c, const Chip& chip);

}  // namespace tilefuzz
