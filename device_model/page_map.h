// Which bank holds each page of a tensor, and where.
#pragma once

#include <cstdint>
#include <vector>

#include "core/tensor/chip.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz {

struct PageLocation {
  // For a page whose shard has no core, which only an invalid spec has.
  static constexpr int kNoBank = -1;

  PageLocation operator+(int64_t bytes) const { return {bank, offset + bytes}; }

  int bank = 0;        // In L1, the bank of core (x, y) is y * columns + x.
  int64_t offset = 0;  // From the buffer's address.
};

// A host tensor is one bank of pages with no gaps.
class PageMap {
 public:
  PageMap(const TensorSpec& spec, const Chip& chip);

  // A page beyond the last is located as if the tensor went on.
  PageLocation Locate(int64_t page) const {
    return static_cast<size_t>(page) < table_.size() ? table_[page] : Compute(page);
  }
  // Spends memory on each page to make Locate quick, which pays once data is moved.
  void Tabulate() const;

  Buffer buffer() const { return buffer_; }
  const PageGrid& grid() const { return grid_; }
  int64_t alignment() const { return alignment_; }
  // From one page of a bank to the next: the page's bytes, rounded up to the alignment.
  int64_t stride() const { return stride_; }
  // The banks that hold a page, in the order in which pages or shards are dealt to them.
  const std::vector<int>& banks() const { return banks_; }

 private:
  PageLocation Compute(int64_t page) const;

  Buffer buffer_;
  Strategy strategy_;
  PageGrid grid_;
  int64_t alignment_;
  int64_t stride_;
  ShardCut cut_;
  std::vector<int> banks_;
  mutable std::vector<PageLocation> table_;
};

}  // namespace tilefuzz
