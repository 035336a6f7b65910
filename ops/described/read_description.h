// Reads descriptions from JSON. A saved case may come from anyone, so whatever a description adds
// to a TTNN call is checked to be a plain name.
#pragma once

#include "core/json.h"
#include "ops/described/description.h"

namespace tilefuzz::described {

OpDescription ReadOpDescription(const Field& field);
ConfigDescription ReadConfigDescription(const Field& field);

// With no arguments but its axes, and every option at its default.
absl::StatusOr<OpDescription> DescriptionOfSignature(std::string_view name,
                                                     std::string_view signature);

}  // namespace tilefuzz::described
