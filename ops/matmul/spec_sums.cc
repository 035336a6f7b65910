#include "ops/matmul/spec_sums.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tilefuzz::matmul {
namespace {

using Values = std::span<const double>;
using Row = ProductSums::Row;
using Matrix = ProductSums::Matrix;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The three loops of a product are cut up so that a strip of the matrix stays in the cache, and the
// sums of a few rows stay in vector registers.
constexpr int kStripHeight = 128;
constexpr int kWideStrip = 16;
constexpr int kNarrowStrip = 8;
constexpr int kRows = 4;

// Of the matrix, filled up with zeros to `kWidth`.
template <int kWidth>
struct Strip {
  alignas(64) std::array<std::array<double, kWidth>, kStripHeight> values;
  int64_t height;
  int64_t width;
};

template <int kWidth>
void AddFirst(const double* __restrict terms, int64_t count, double* __restrict sums) {
  for (int64_t i = 0; i < kWidth; ++i) {
    const double sum = (i < count ? sums[i] : 0) + terms[i];
    if (i < count) sums[i] = sum;
  }
}

template <int kWidth>
void AddRowsTimesStrip(const double* left, std::span<const Row> rows, const Strip<kWidth>& strip,
                       double* sums) {
  std::array<const double*, kRows> factors;
  std::array<std::array<double, kWidth>, kRows> totals;
#pragma GCC unroll 4
  for (size_t row = 0; row < kRows; ++row) {
    factors[row] = left + rows[std::min(row, rows.size() - 1)].factors;
    for (int i = 0; i < kWidth; ++i) totals[row][i] = factors[row][0] * strip.values[0][i];
  }
  for (int64_t k = 1; k < strip.height; ++k) {
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 7
      for (int i = 0; i < kWidth; ++i) totals[row][i] += factors[row][k] * strip.values[k][i];
    }
  }
#pragma GCC unroll 4
  for (size_t row = 0; row < kRows; ++row) {
    if (row == rows.size()) break;
    AddFirst<kWidth>(totals[row].data(), strip.width, sums + rows[row].sums);
  }
}

// For the matrix's columns from `column` on, up to `kWidth` of them.
template <int kWidth>
void AddColumns(const double* left, std::span<const Row> rows, const double* right,
                const Matrix& matrix, int64_t column, double* sums) {
  Strip<kWidth> strip;
  strip.width = std::min<int64_t>(kWidth, matrix.width - column);
  for (int64_t top = 0; top < matrix.height; top += kStripHeight) {
    strip.height = std::min<int64_t>(kStripHeight, matrix.height - top);
    for (int64_t k = 0; k < strip.height; ++k) {
      const double* const from = right + matrix.first + (top + k) * matrix.pitch + column;
      for (int64_t i = 0; i < kWidth; ++i) strip.values[k][i] = i < strip.width ? from[i] : 0;
    }
    for (size_t row = 0; row < rows.size(); row += kRows) {
      AddRowsTimesStrip(left + matrix.first_factor + top, rows.subspan(row), strip,
                        sums + matrix.first_sum + column);
    }
  }
}

void AddProduct(const double* left, std::span<const Row> rows, const double* right,
                const Matrix& matrix, double* sums) {
  Vectorized([=] {
    int64_t column = 0;
    for (; column + kNarrowStrip < matrix.width; column += kWideStrip) {
      AddColumns<kWideStrip>(left, rows, right, matrix, column, sums);
    }
    if (column < matrix.width) AddColumns<kNarrowStrip>(left, rows, right, matrix, column, sums);
  });
}

HostValues FiniteMagnitudes(Values values) {
  HostValues magnitudes(values.size());
  VectorizedFor(std::ssize(values), [values, to = magnitudes.data()](int64_t i) {
    to[i] = FiniteMagnitude(values[i]);
  });
  return magnitudes;
}

void ExpectSums(const SumBound& bound, Values sums, Values magnitudes, Values bias, int64_t first,
                Expected& expected) {
  const auto expect = [&](auto bias_of) {
    VectorizedFor(std::ssize(sums), [=, &expected](int64_t i) {
      const double value = sums[i] + bias_of(i);
      const double radius = bound.Radius(magnitudes[i] + FiniteMagnitude(bias_of(i)));
      // Finite terms that overflow can turn an infinite sum into NaN, but nothing rescues a NaN.
      const double unless_nan = std::isnan(value) ? value : 0;
      expected.Near(first + i, radius == kInfinity ? unless_nan : value, radius);
    });
  };
  if (bias.empty()) return expect([](int64_t /*i*/) { return 0.0; });
  expect([bias](int64_t i) { return bias[i]; });
}

}  // namespace

ProductSums::ProductSums(const ReferenceInputs& in, Values right, int64_t count, int64_t products)
    : bound_(in.precision, products + (in.call.Has(2) ? 1 : 0), SumBound::Terms::kProducts,
             std::ranges::all_of(in.values, AllWhole)),
      left_(in.values[0]),
      right_(right),
      left_magnitudes_(FiniteMagnitudes(left_)),
      right_magnitudes_(FiniteMagnitudes(right_)),
      sums_(count),
      magnitudes_(count) {}

void ProductSums::Clear() {
  std::ranges::fill(sums_, 0);
  std::ranges::fill(magnitudes_, 0);
}

void ProductSums::Add(std::span<const Row> rows, const Matrix& matrix) {
  if (rows.empty()) return;
  AddProduct(left_.data(), rows, right_.data(), matrix, sums_.data());
  AddProduct(left_magnitudes_.data(), rows, right_magnitudes_.data(), matrix, magnitudes_.data());
}

void ProductSums::Doubt(int64_t sum) { magnitudes_[sum] = kInfinity; }

void ProductSums::Expect(Values bias, int64_t first, int64_t count, Expected& expected) const {
  ExpectSums(bound_, Values(sums_).first(count), magnitudes_, bias, first, expected);
}

void ProductSums::ExpectBroadcast(const Shape& shape, const Shape& output, Values bias,
                                  Expected& expected) const {
  ExpectSums(bound_, Expanded(sums_, shape, output).values(),
             Expanded(magnitudes_, shape, output).values(), bias, 0, expected);
}

}  // namespace tilefuzz::matmul
