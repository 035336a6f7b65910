// Saturating addition for a run's counters, so that a merged run state can be read back.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tilefuzz {

// Stops at 2^53, the most that Field::Count reads. A long run's count of elements can get there.
inline void AddTo(int64_t& count, int64_t more) {
  count = std::min(count + more, int64_t{1} << 53);
}

}  // namespace tilefuzz
