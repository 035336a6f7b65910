#include "device_model/work_split.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/tensor/sharding.h"

namespace tilefuzz {

std::vector<CoreWork> SplitEvenly(const Chip& chip, int64_t units) {
  const int cores = static_cast<int>(std::clamp<int64_t>(units, 0, chip.cores()));
  std::vector<CoreWork> split(cores);
  int64_t first = 0;
  for (int i = 0; i < cores; ++i) {
    const int64_t count = units / cores + (i < units % cores ? 1 : 0);
    split[i] = {{i / chip.rows, i % chip.rows}, {first, count}};
    first += count;
  }
  return split;
}

std::vector<CoreWork> SplitWithCliff(const Chip& chip, int64_t units) {
  const int64_t each = CeilDiv(units, chip.cores());
  std::vector<CoreWork> split;
  for (int i = 0; i * each < units; ++i) {
    split.push_back(
        {{i % chip.columns, i / chip.columns}, {i * each, std::min(each, units - i * each)}});
  }
  return split;
}

std::vector<CoreWork> SplitByShard(const TensorSpec& spec) {
  const std::vector<CoreCoord> cores = CoresInOrder(spec.memory.grid, spec.memory.orientation);
  std::vector<CoreWork> split(std::min(ShardCutOf(spec).shard_count(), std::ssize(cores)));
  for (int64_t shard = 0; shard < std::ssize(split); ++shard)
    split[shard] = {cores[shard], {shard, 1}};
  return split;
}

std::vector<CoreWork> SplitByShard(const TensorSpec& spec, int64_t each, int64_t units) {
  std::vector<CoreWork> split = SplitByShard(spec);
  for (auto& [core, work] : split)
    work = {work.first * each, std::min(each, units - work.first * each)};
  return split;
}

}  // namespace tilefuzz
