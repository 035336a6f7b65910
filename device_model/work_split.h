// The ways in which TTNN deals units of work to cores.
#pragma once

#include <cstdint>
#include <vector>

#include "core/tensor/chip.h"
#include "device_model/program.h"

namespace tilefuzz {

// Consecutive runs whose lengths differ by at most one, longer first, down the columns of the grid.
std::vector<CoreWork> SplitEvenly(const Chip& chip, int64_t units);

// Equal runs, along the rows of the grid. The last core, the cliff, gets what is left.
std::vector<CoreWork> SplitWithCliff(const Chip& chip, int64_t units);

// Unit k goes to the core that holds shard k. The spec is height-, width- or block-sharded in L1.
std::vector<CoreWork> SplitByShard(const TensorSpec& spec);
// The same with `each` consecutive units for a shard, out of `units` in all.
std::vector<CoreWork> SplitByShard(const TensorSpec& spec, int64_t each, int64_t units);

}  // namespace tilefuzz
