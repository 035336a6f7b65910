// Cases that are one mistake away from valid, which a target must refuse.
#pragma once

#include <optional>

#include "core/case/case.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// Makes one mistake in the last step of a valid case or in a tensor that it reads. Mistakes of
// placement, and those that torch forgives, are made only if `strict`. Absent if no mistake took.
std::optional<Case> DrawInvalid(Draw& draw, const Case& c, const Chip& chip, bool strict);

}  // namespace tilefuzz
