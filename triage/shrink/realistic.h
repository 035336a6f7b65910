// Looks among the calls of real networks for one that fails as a minimal case does. A reader may
// dismiss a 1x2 image, but not Swin's first layer.
#pragma once

#include <optional>
#include <string>

#include "triage/context.h"

namespace tilefuzz {

// The calls keep their sizes, and take the minimal case's dtypes, layouts, placements and options.
// If there is a `rule`, only those that meet it are run. Runs at most `budget`.
std::optional<Failure> RealisticFailure(const Failure& minimal, const std::string& rule,
                                        const TriageContext& context, int budget);

}  // namespace tilefuzz
