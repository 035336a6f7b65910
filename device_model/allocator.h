// The lockstep allocator: one list for each memory, so that a buffer has the same address and takes
// the same room in every bank, even when it is sharded on one core.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tilefuzz {

// First fit, with no compaction. DRAM is filled from the bottom, and L1 from the top.
class Allocator {
 public:
  enum class From : uint8_t { kBottom, kTop };

  Allocator(int64_t begin, int64_t end, From from) : begin_(begin), end_(end), from_(from) {}

  // Where `bytes` would go, if anywhere. They are positive, and a multiple of the granularity.
  std::optional<int64_t> Find(int64_t bytes) const;
  std::optional<int64_t> Allocate(int64_t bytes);
  void Free(int64_t address);

  // The end of the memory if nothing is allocated.
  int64_t lowest_address() const { return taken_.empty() ? end_ : taken_.front().begin; }

 private:
  struct Extent {
    int64_t begin;
    int64_t end;
  };

  int64_t begin_;
  int64_t end_;
  From from_;
  std::vector<Extent> taken_;  // By address.
};

}  // namespace tilefuzz
