#include "device_model/page_map.h"

#include <algorithm>

#include "core/arithmetic.h"

namespace tilefuzz {

PageMap::PageMap(const TensorSpec& spec, const Chip& chip)
    : buffer_(spec.memory.buffer),
      strategy_(spec.memory.strategy),
      grid_(PageGridOf(spec)),
      alignment_(spec.memory.on_host() ? 1 : chip.memory(buffer_).alignment),
      stride_(RoundUp(grid_.page_bytes, alignment_)) {
  const auto bank_of = [&](const CoreCoord& core) { return core.y * chip.columns + core.x; };
  if (spec.memory.sharded()) {
    cut_ = ShardCutOf(spec);
    const std::vector<CoreCoord> cores = CoresInOrder(spec.memory.grid, spec.memory.orientation);
    banks_.resize(std::min<int64_t>(std::ssize(cores), cut_.shard_count()));
    std::transform(cores.begin(), cores.begin() + std::ssize(banks_), banks_.begin(), bank_of);
    return;
  }
  const int banks = spec.memory.on_host() ? 1 : chip.memory(buffer_).banks;
  banks_.resize(std::min<int64_t>(banks, grid_.pages()));
  for (int i = 0; i < std::ssize(banks_); ++i) {
    banks_[i] = buffer_ == Buffer::kL1 ? bank_of(chip.l1_bank_order[i]) : i;
  }
}

// Shards are numbered row-major, and so are the pages inside each.
PageLocation PageMap::LocateInShards(int64_t page) const {
  const int64_t banks = std::ssize(banks_);
  int64_t shard = 0;
  int64_t inside = 0;
  int64_t shards_so_far = 1;
  int64_t pages_so_far = 1;
  for (int i = cut_.shards.size() - 1; i >= 0; --i) {
    const int64_t tensor_pages = cut_.tensor_in_pages.begin()[i];
    const int64_t shard_pages = cut_.shard_in_pages.begin()[i];
    if (i > 0 && tensor_pages == 1 && shard_pages == 1) continue;
    int64_t position = page;
    if (i > 0) {
      position = page % tensor_pages;
      page /= tensor_pages;
    }
    shard += position / shard_pages * shards_so_far;
    inside += position % shard_pages * pages_so_far;
    shards_so_far *= cut_.shards.begin()[i];
    pages_so_far *= shard_pages;
  }
  if (shard < banks) return {banks_[shard], inside * stride_};
  if (strategy_ != Strategy::kNd && shard < shards_so_far) return {PageLocation::kNoBank, 0};
  return {banks_[shard % banks], (shard / banks * pages_so_far + inside) * stride_};
}

}  // namespace tilefuzz
