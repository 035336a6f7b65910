// Draws what free memory holds when a case begins.
#pragma once

#include <limits>
#include <optional>

#include "ops/spec/draw.h"

namespace tilefuzz {

// Absent in most cases. A large number wins a max or a min, and sets the exponent that a block
// shares. NaN shows even where it is multiplied by 0.
inline std::optional<double> DrawStaleMemory(Draw& draw) {
  if (draw.Percent(75)) return std::nullopt;
  return draw.Weighted<double>(
      {{2, 1000}, {1, -1000}, {1, std::numeric_limits<double>::quiet_NaN()}});
}

}  // namespace tilefuzz
