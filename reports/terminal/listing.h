// What `list` prints: a name and a summary for each entry, and more in JSON.
#pragma once

#include "core/json.h"

namespace tilefuzz {

absl::StatusOr<std::string> Listing(std::string_view topic, bool as_json);

}  // namespace tilefuzz
