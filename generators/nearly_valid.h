// Cases that are one mistake away from valid, which a target must refuse.
#pragma once

#include "core/case.h"
#include "core/draw.h"

namespace tilefuzz {

// Makes one mistake in the last step of a valid case or in a tensor that it reads. Mistakes of
// placement are made only if `in_placement`. Returns false, with the case as it was, if none took.
bool MakeInvalid(Draw& draw, Case& c, const Chip& chip, bool in_placement);

}  // namespace tilefuzz
