// The reference's sums of products, for matmul and conv: a row of outputs at a time, so that the
// loops vectorise.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/reference.h"

namespace tilefuzz::matmul {

class ProductSums {
 public:
  // Each of the `count` sums has `products` terms, and one more if the call has a third input.
  ProductSums(const ReferenceInputs& in, int64_t count, int64_t products);

  void Clear();
  // Adds factor * row[i] to sum first + i.
  void Add(double factor, std::span<const double> row, int64_t first = 0);
  // Adds 0 * row[i] likewise, or nothing: targets differ, which shows if row[i] is not finite.
  void MaybeAddZeroTimes(std::span<const double> row);

  // Element `element` of the output is sum `sum` plus `bias`.
  void Expect(int64_t sum, double bias, int64_t element, Expected& expected) const;

 private:
  SumBound bound_;
  std::vector<double> sums_;
  std::vector<double> magnitudes_;  // Of the finite terms.
};

}  // namespace tilefuzz::matmul
