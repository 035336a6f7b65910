// A fixed list of edits that suit a case of any op, and that often cure a failure. Two failures
// that the same probes cure are likely to be one bug.
#pragma once

#include <optional>
#include <vector>

#include "core/case/case.h"

namespace tilefuzz {

// One entry for each probe. It is absent if the probe does nothing to this case, or would make a
// valid one invalid. Runs save the probes' effects by position, so a new one goes at the end.
std::vector<std::optional<Case>> Probes(const Case& c, const Chip& chip);

}  // namespace tilefuzz
