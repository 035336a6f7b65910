// Joins a recorded call with the calls whose outputs it read.
#pragma once

#include <map>
#include <optional>

#include "corpus/import/lower_call.h"

namespace tilefuzz::importing {

using CallsByNumber = std::map<int64_t, LoweredCall>;

// The call, after as many of the nearest calls that fed it as one case can hold, up to 7. Nothing
// if there are none.
std::optional<Case> ChainTo(int64_t number, const CallsByNumber& calls);

}  // namespace tilefuzz::importing
