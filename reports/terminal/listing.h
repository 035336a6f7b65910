// What `list` prints: a name and a summary for each entry, and more in JSON.
#pragma once

#include "core/json.h"
#include "sweeps/settings/suite.h"

namespace tilefuzz {

// With a target, only the ops that it has are listed. `project` has the project file's settings.
absl::StatusOr<std::string> Listing(std::string_view topic, bool as_json, const TargetInfo* target,
                                    const Suite& project);

}  // namespace tilefuzz
