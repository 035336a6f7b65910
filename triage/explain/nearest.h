// Finds the passing case that differs least from a failing one: the user's workaround.
#pragma once

#include <optional>

#include "generators/edits/edit.h"
#include "triage/explain/trials.h"

namespace tilefuzz {

// The same mathematics if that can be had; else the least change of a size, or another argument.
// The rule, which may be a guess, says which cases are worth running. `failure` ends with the step
// that fails.
std::optional<Edit> NearestPass(const Case& failure, const Expression& rule, Trials& trials);

}  // namespace tilefuzz
