// The reference's sums of products, for matmul and conv: rows of the first input times a matrix,
// once with the values and again for the sizes that bound their errors. It is blocked for speed;
// ops/spec/reference_test.cc checks it against plain loops.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/tensor/host_tensor.h"
#include "ops/spec/reference.h"
#include "ops/spec/sum_bound.h"

namespace tilefuzz::matmul {

// They only scale an error bound, so float32 has digits to spare.
using Magnitudes = std::vector<float, UnsetAllocator<float>>;

class ProductSums {
 public:
  // Where a row of factors starts in the first input, and where its row of sums does.
  struct Row {
    int64_t factors;
    int64_t sums;
  };

  // A submatrix of `right`. It multiplies each row's factors from `first_factor` on, and adds to
  // the row's sums from `first_sum` on.
  struct Matrix {
    int64_t first = 0;
    int64_t height = 0;
    int64_t width = 0;
    int64_t pitch = 0;
    int64_t first_factor = 0;
    int64_t first_sum = 0;
  };

  // Enough to pay for fetching the matrix, and few enough to stay in the cache.
  static constexpr int64_t kRowsAtOnce = 256;

  // Each of the `count` sums has `products` terms, and one more if the call has a third input.
  ProductSums(const ReferenceInputs& in, std::span<const double> right, int64_t count,
              int64_t products);

  void Clear();
  // Adds each row times the matrix to that row's sums.
  void Add(std::span<const Row> rows, const Matrix& matrix);
  // For a term that a target may add or leave out, and that is not finite.
  void MarkUndetermined(int64_t sum);

  // Element first + i of the output is sum i, plus bias[i] if there are any.
  void Expect(std::span<const double> bias, int64_t first, int64_t count, Expected& expected) const;
  // The same for all of an output to which sums of that shape are broadcast.
  void ExpectBroadcast(const Shape& shape, const Shape& output, std::span<const double> bias,
                       Expected& expected) const;

 private:
  void AddInOrder(std::span<const Row> rows, const Matrix& matrix);
  void ExpectOne(int64_t sum, double bias, int64_t i, Expected& expected) const;

  SumBound bound_;
  std::span<const double> left_;
  std::span<const double> right_;
  Magnitudes left_magnitudes_;  // 0 for inf and NaN.
  Magnitudes right_magnitudes_;
  std::vector<double> sums_;
  std::vector<float> magnitudes_;  // Of the finite terms.
  // These are empty unless the bound follows the order of summation.
  std::vector<double> left_squares_;
  std::vector<double> right_squares_;
  std::vector<double> squares_;
  std::vector<double> peaks_;
};

}  // namespace tilefuzz::matmul
