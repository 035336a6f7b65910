#include "device_model/allocator.h"

#include <algorithm>

namespace tilefuzz {

std::optional<int64_t> Allocator::Find(int64_t bytes) const {
  const size_t gaps = taken_.size() + 1;
  for (size_t n = 0; n < gaps; ++n) {
    const size_t gap = from_ == From::kBottom ? n : gaps - 1 - n;
    const int64_t begin = gap == 0 ? begin_ : taken_[gap - 1].end;
    const int64_t end = gap == taken_.size() ? end_ : taken_[gap].begin;
    if (end - begin >= bytes) return from_ == From::kBottom ? begin : end - bytes;
  }
  return std::nullopt;
}

std::optional<int64_t> Allocator::Allocate(int64_t bytes) {
  const std::optional<int64_t> address = Find(bytes);
  if (address) {
    taken_.insert(std::ranges::upper_bound(taken_, *address, {}, &Extent::begin),
                  {*address, *address + bytes});
  }
  return address;
}

void Allocator::Free(int64_t address) {
  std::erase_if(taken_, [&](const Extent& extent) { return extent.begin == address; });
}

}  // namespace tilefuzz
