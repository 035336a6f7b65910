#include "ops/matmul/spec_sums.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tilefuzz::matmul {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double FiniteMagnitude(double term) {
  const double magnitude = std::abs(term);
  return magnitude < kInfinity ? magnitude : 0;
}

}  // namespace

ProductSums::ProductSums(const ReferenceInputs& in, int64_t count, int64_t products)
    : bound_(in.precision, products + (in.call.Has(2) ? 1 : 0), SumBound::Terms::kProducts,
             std::ranges::all_of(in.values, AllWhole)),
      sums_(count),
      magnitudes_(count) {}

void ProductSums::Clear() {
  std::ranges::fill(sums_, 0);
  std::ranges::fill(magnitudes_, 0);
}

void ProductSums::Add(double factor, std::span<const double> row, int64_t first) {
  double* const sums = sums_.data() + first;
  double* const magnitudes = magnitudes_.data() + first;
  for (size_t i = 0; i < row.size(); ++i) {
    const double term = factor * row[i];
    sums[i] += term;
    magnitudes[i] += FiniteMagnitude(term);
  }
}

void ProductSums::MaybeAddZeroTimes(std::span<const double> row) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (!std::isfinite(row[i])) magnitudes_[i] = kInfinity;
  }
}

void ProductSums::Expect(int64_t sum, double bias, int64_t element, Expected& expected) const {
  const double value = sums_[sum] + bias;
  const double radius = bound_.Radius(magnitudes_[sum] + FiniteMagnitude(bias));
  // Finite terms that overflow can turn an infinite sum into NaN, but nothing rescues a NaN.
  if (std::isinf(radius) && !std::isnan(value)) return expected.Undetermined(element);
  expected.Near(element, value, radius);
}

}  // namespace tilefuzz::matmul
