// How large a case may be. The limits lie well above what real networks need, and well below where
// a size could overflow or a replay could exhaust the machine.
#pragma once

#include <cstdint>

#include "core/status.h"
#include "core/tensor/shape.h"

namespace tilefuzz {

// Also the largest magnitude of an integer argument, so that their product fits in 64 bits.
inline constexpr int64_t kMaxDim = (int64_t{1} << 31) - 1;
// Of any tensor, not counting dims of size 0.
inline constexpr int64_t kMaxElements = int64_t{1} << 40;
// Of a tensor whose values are computed, and of the same with its padding.
inline constexpr int64_t kMaxElementsWithValues = int64_t{1} << 27;
inline constexpr int64_t kMaxPaddedElementsWithValues = int64_t{1} << 30;
// A tensor lives until its case ends, so together they may reach only this many times as much.
inline constexpr int kMaxLargestTensorsInCase = 4;
// Multiply-adds in one step whose values are computed.
inline constexpr int64_t kMaxWork = int64_t{1} << 36;
inline constexpr int kMaxSteps = 64;
inline constexpr int kMaxInputsOfStep = 256;

// Gives OutOfRange past kMaxDim or kMaxElements.
inline absl::Status CheckShapeLimits(const Shape& shape) {
  Dims nonzero;
  for (const int64_t dim : shape.dims()) {
    if (dim > kMaxDim) {
      return absl::OutOfRangeError(Cat(shape, " has a dim over the limit of ", kMaxDim));
    }
    if (dim != 0) nonzero.push_back(dim);
  }
  if (nonzero.Product() <= kMaxElements) return absl::OkStatus();
  return absl::OutOfRangeError(Cat(shape, " is over the limit of ", kMaxElements, " elements"));
}

}  // namespace tilefuzz
