// Edits that turn a call into a related one, which may get the first call's program from the cache.
#pragma once

#include "generators/edits/edit.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// For the first step of a valid case: other arguments, and other shapes of all inputs but the
// first.
Edit DrawOtherArguments(Draw& draw, const Case& c, int64_t budget);

// `c` has one valid step. New tensors and arguments stay near `budget` elements. The edit may be
// empty, and then only the data and the addresses of the two calls differ.
Edit DrawRelatedCall(Draw& draw, const Case& c, const Chip& chip, int64_t budget);

}  // namespace tilefuzz
