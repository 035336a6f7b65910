// Edits a drawn case until it meets a condition that drawing alone seldom or never does, such as
// `h == w && w > 200` or `batch > 1000`.
#pragma once

#include <cstdint>
#include <optional>

#include "core/tensor/chip.h"
#include "features/conditions.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

inline constexpr int kEditsToMatch = 40;

// The result is valid, has no empty tensor, and costs no more than `max_elements` allows.
std::optional<Case> EditUntilMatch(Draw& draw, Case c, const Expression& where, const Chip& chip,
                                   int64_t max_elements);

}  // namespace tilefuzz
