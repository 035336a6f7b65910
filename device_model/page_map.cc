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

// Most rows of pages lie a fixed step after the row above. Interleaved, a row is a round of banks.
void PageMap::Tabulate() const {
  constexpr int64_t kMostTabulatedPages = 1 << 20;
  const int64_t pages = grid_.pages();
  if (!table_.empty() || banks_.empty() || pages > kMostTabulatedPages) return;
  const bool sharded = strategy_ != Strategy::kInterleaved;
  const int64_t width = sharded ? grid_.pages_wide : std::ssize(banks_);
  const int64_t step = sharded ? cut_.shard_in_pages[-1] * stride_ : stride_;
  const int64_t plane = sharded ? cut_.tensor_in_pages[-2] * width : pages;
  const int64_t band = sharded ? cut_.shard_in_pages[-2] * width : pages;
  table_.resize(pages);
  for (int64_t top = 0; top < pages; top += plane) {
    for (int64_t first = top; first < top + plane; first += band) {
      const int64_t last = std::min(first + band, top + plane);
      for (int64_t page = first; page < last; ++page) {
        table_[page] = page < first + width ? Compute(page)
                                            : PageLocation{table_[page - width].bank,
                                                           table_[page - width].offset + step};
      }
    }
  }
}

PageLocation PageMap::Compute(int64_t page) const {
  const int64_t banks = std::ssize(banks_);
  if (banks == 0 || page < 0) return {0, -1};
  if (strategy_ == Strategy::kInterleaved) {
    return {banks_[page % banks], page / banks * stride_};
  }
  // Shards are numbered row-major, and so are the pages inside each.
  int64_t shard = 0;
  int64_t inside = 0;
  int64_t shards_so_far = 1;
  int64_t pages_so_far = 1;
  for (int i = cut_.shards.size() - 1; i >= 0; --i) {
    const int64_t position = i == 0 ? page : page % cut_.tensor_in_pages[i];
    if (i > 0) page /= cut_.tensor_in_pages[i];
    shard += position / cut_.shard_in_pages[i] * shards_so_far;
    inside += position % cut_.shard_in_pages[i] * pages_so_far;
    shards_so_far *= cut_.shards[i];
    pages_so_far *= cut_.shard_in_pages[i];
  }
  if (shard < banks) return {banks_[shard], inside * stride_};
  if (strategy_ != Strategy::kNd && shard < shards_so_far) return {PageLocation::kNoBank, 0};
  return {banks_[shard % banks], (shard / banks * pages_so_far + inside) * stride_};
}

}  // namespace tilefuzz
