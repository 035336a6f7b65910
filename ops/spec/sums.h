// Describes the long sums of an op, and the data that exposes errors in them.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/case/data.h"
#include "core/tensor/shape.h"

namespace tilefuzz {

struct Sums {
  int64_t length = 0;  // The terms in each.
  size_t input = 0;    // The terms lie in this input,
  Dims axes;           // along these dims, counted from the front.
  double neutral = 0;  // An element of that input which adds nothing.
  // For each input, data on which one lost term shows even in bfloat16. Without it, the last of
  // 16,384 terms changes a result by less than a correct target's rounding does.
  std::vector<Data> spiked;
};

// Of a tensor of that rank: `spikes` at both ends of each line along `axes`, and at about `count`
// places between. The rest is like `background`, which is uniform.
inline Data Spiked(const Data& background, std::vector<double> spikes, int64_t count,
                   Dims axes = {}, int rank = 0) {
  // Counted from the end, they still fit once the shrinker has dropped an outer dim.
  for (int64_t& axis : axes) axis -= rank;
  return {.kind = DataKind::kSpiked,
          .low = background.low,
          .high = background.high,
          .values = std::move(spikes),
          .dims = axes,
          .count = count};
}

// Each is larger than the sum of `length` terms within 1 of zero tends to be. They seldom cancel,
// since a wrong scale does not show in a sum near zero.
inline std::vector<double> SpikesAboveNoise(int64_t length) {
  const double root = std::ceil(std::sqrt(static_cast<double>(length)));
  return {-2 * root, 3 * root, 4 * root, 5 * root};
}

// Few and small enough that a bfloat16 accumulator sums the products of two such tensors exactly.
inline Data SparseWholeData(const Dims& axes, int rank) {
  constexpr int64_t kNonZero = 40;
  return Spiked(UniformData(0, 0), {-2, -1, 1, 2}, kNonZero, axes, rank);
}

// With no axes each element is a line, so none is zero.
inline Data DenseWholeData() { return SparseWholeData({}, 0); }

}  // namespace tilefuzz
