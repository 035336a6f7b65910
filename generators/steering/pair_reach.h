// Which pairs of traits a stream of cases reaches, and how soon. As in a run's report, a pair
// counts only in a valid call with values.
#pragma once

#include <cstdint>

#include "generators/steering/case_stream.h"
#include "generators/steering/pair_set.h"

namespace tilefuzz {

PairSet PairsOf(const CaseStream& stream, int64_t cases);

// How many cases it takes to reach this share of ReachablePairs(), or else `cap`.
int64_t CasesToReach(const CaseStream& stream, int64_t percent, int64_t cap);

}  // namespace tilefuzz
