// Writes a case as JSON, with the descriptions of the ops and configs that are not built in.
#pragma once

#include "core/case/case.h"
#include "core/case/spec_json.h"

namespace tilefuzz {

// The newest format. A case is written in the oldest one that can express it.
inline constexpr int kCaseFormat = 2;

// Spells out every field that applies.
Json ToJson(const Case& c);

}  // namespace tilefuzz
