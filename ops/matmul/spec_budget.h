// Keeping a drawn matmul or conv near its budget of elements.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/tensor/tile.h"

namespace tilefuzz::matmul {

// How often `each` goes into `total`, and at least once.
inline int64_t TimesInto(int64_t total, int64_t each) {
  return std::max<int64_t>(total / std::max<int64_t>(each, 1), 1);
}

// How many times a tensor of this size, and this many multiply-adds, are affordable. A tile costs
// the same however empty it is, so one comes free.
inline int64_t AffordableRepeats(int64_t budget, int64_t elements, int64_t work) {
  constexpr int64_t kWorkPerElement = 50;
  return std::min(TimesInto(2 * budget + kTileElements, elements),
                  TimesInto(kWorkPerElement * (budget + kTileElements), work));
}

}  // namespace tilefuzz::matmul
