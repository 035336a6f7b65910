// A tensor's logical values, as the references take and give them.
#pragma once

#include <memory>
#include <vector>

#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"

namespace tilefuzz {

// Leaves the elements of `HostValues(count)` unset: zeroing them costs as much as computing them.
template <typename T>
struct UnsetAllocator : std::allocator<T> {
  void construct(T* /*element*/) const {}  // NOLINT(readability-identifier-naming)
};
using HostValues = std::vector<double, UnsetAllocator<double>>;

// Row-major, with no padding. A double holds a value of every dtype exactly.
struct HostTensor {
  Shape shape;
  HostValues values;
};

// Replaces the values with those that the dtype would store. In a block float, the padding that
// shares a block with data counts as 0.
void Quantize(DType dtype, HostTensor& tensor);

}  // namespace tilefuzz
