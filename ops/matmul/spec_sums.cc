#include "ops/matmul/spec_sums.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace tilefuzz::matmul {
namespace {

using Values = std::span<const double>;
using Row = ProductSums::Row;
using Matrix = ProductSums::Matrix;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// The three loops of a product are cut up so that a strip of the matrix stays in the cache, and the
// sums of a few rows stay in vector registers.
constexpr int64_t kStripHeight = 128;
constexpr size_t kRows = 4;

// The top left corner of a matrix, filled up with zeros to `kVectors` whole vectors.
template <typename T, int kBytes, int kVectors>
class Strip {
 public:
  static constexpr int kLanes = kBytes / sizeof(T);
  static constexpr int kWidth = kLanes * kVectors;

  Strip(const T* values, int64_t pitch, int64_t height, int64_t width)
      : height_(std::min(height, kStripHeight)),
        width_(static_cast<int>(std::min<int64_t>(width, kWidth))) {
    for (int64_t k = 0; k < height_; ++k) {
      for (int i = 0; i < kWidth; ++i) values_[k][i] = i < width_ ? values[k * pitch + i] : 0;
    }
  }

  // For the first `kRows` rows, or as many as there are.
  void AddProducts(const T* left, std::span<const Row> rows, T* sums) const {
    std::array<const T*, kRows> factors;
#pragma GCC unroll 4
    for (size_t row = 0; row < kRows; ++row) {
      factors[row] = left + rows[std::min(row, rows.size() - 1)].factors;
    }
    std::array<Totals, kRows> totals{};
    for (int64_t k = 0; k < height_; ++k) {
#pragma GCC unroll 2
      for (int i = 0; i < kVectors; ++i) {
        Vector<T, kBytes> values;
        std::memcpy(&values, &values_[k][i * kLanes], kBytes);
#pragma GCC unroll 4
        for (size_t row = 0; row < kRows; ++row) totals[row][i] += factors[row][k] * values;
      }
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < kRows; ++row) {
      if (row < rows.size()) Add(totals[row], sums + rows[row].sums);
    }
  }

 private:
  using Totals = std::array<Vector<T, kBytes>, kVectors>;

  // It writes whole vectors, and adds zeros beyond the strip.
  void Add(const Totals& totals, T* sums) const {
#pragma GCC unroll 2
    for (int i = 0; i < kVectors; ++i) {
      Vector<T, kBytes> sum, column;
      for (int lane = 0; lane < kLanes; ++lane) column[lane] = static_cast<T>(i * kLanes + lane);
      std::memcpy(&sum, sums + i * kLanes, kBytes);
      sum += column < static_cast<T>(width_) ? totals[i] : 0;
      std::memcpy(sums + i * kLanes, &sum, kBytes);
    }
  }

  alignas(kBytes) std::array<std::array<T, kWidth>, kStripHeight> values_;
  int64_t height_;
  int width_;
};

// For as many of the matrix's columns, from `column` on, as such a strip has.
template <typename Columns, typename T>
void AddColumns(const T* left, std::span<const Row> rows, const T* right, const Matrix& matrix,
                int64_t column, T* sums) {
  for (int64_t top = 0; top < matrix.height; top += kStripHeight) {
    const Columns strip(right + matrix.first + top * matrix.pitch + column, matrix.pitch,
                        matrix.height - top, matrix.width - column);
    for (size_t row = 0; row < rows.size(); row += kRows) {
      strip.AddProducts(left + matrix.first_factor + top, rows.subspan(row),
                        sums + matrix.first_sum + column);
    }
  }
}

template <typename T>
void AddProduct(const T* left, std::span<const Row> rows, const T* right, const Matrix& matrix,
                T* sums) {
  Vectorized([=]<int kBytes>(VectorWidth<kBytes>) {
    using Narrow = Strip<T, kBytes, 1>;
    using Wide = Strip<T, kBytes, 2>;
    int64_t column = 0;
    for (; column + Narrow::kWidth < matrix.width; column += Wide::kWidth) {
      AddColumns<Wide>(left, rows, right, matrix, column, sums);
    }
    if (column < matrix.width) AddColumns<Narrow>(left, rows, right, matrix, column, sums);
  });
}

// After the last sum, for the rest of its vector.
constexpr int64_t kSpareSums = 16;

Magnitudes FiniteMagnitudes(Values values) {
  Magnitudes magnitudes(values.size());
  VectorizedFor(std::ssize(values), [values, to = magnitudes.data()](int64_t i) {
    to[i] = static_cast<float>(FiniteMagnitude(values[i]));
  });
  return magnitudes;
}

// A sum of whole numbers that has reached 2^24 in float32 may really have passed it.
double UpperBound(double magnitudes) { return magnitudes < 0x1p24 ? magnitudes : magnitudes + 1; }

std::vector<double> FiniteSquares(Values values) {
  std::vector<double> squares(values.size());
  std::ranges::transform(values, squares.begin(),
                         [](double value) { return FiniteMagnitude(value * value); });
  return squares;
}

// The largest product, if all inputs are whole numbers.
double LargestWholeProduct(const ReferenceInputs& in) {
  if (!std::ranges::all_of(in.values, AllWhole)) return SumBound::kNotWhole;
  const auto largest = [](Values values) {
    double most = 0;
    for (const double value : values) most = std::max(most, FiniteMagnitude(value));
    return most;
  };
  return largest(in.values[0]) * largest(in.values[1]);
}

// Finite terms that overflow can turn an infinite sum into NaN, but a NaN sum stays NaN.
inline void ExpectSum(int64_t i, double value, double radius, Expected& expected) {
  const double unless_nan = std::isnan(value) ? value : 0;
  expected.Near(i, radius == kInfinity ? unless_nan : value, radius);
}

}  // namespace

ProductSums::ProductSums(const ReferenceInputs& in, Values right, int64_t count, int64_t products)
    : bound_(in.precision, products + (in.call.Has(2) ? 1 : 0), SumBound::Terms::kProducts,
             LargestWholeProduct(in)),
      left_(in.values[0]),
      right_(right),
      left_magnitudes_(FiniteMagnitudes(left_)),
      right_magnitudes_(FiniteMagnitudes(right_)),
      sums_(count + kSpareSums),
      magnitudes_(count + kSpareSums) {
  if (!bound_.follows_order()) return;
  left_squares_ = FiniteSquares(left_);
  right_squares_ = FiniteSquares(right_);
  squares_ = peaks_ = sums_;
}

void ProductSums::Clear() {
  std::ranges::fill(sums_, 0);
  std::ranges::fill(magnitudes_, 0);
  std::ranges::fill(squares_, 0);
  std::ranges::fill(peaks_, 0);
}

void ProductSums::Add(std::span<const Row> rows, const Matrix& matrix) {
  if (rows.empty()) return;
  AddProduct(left_magnitudes_.data(), rows, right_magnitudes_.data(), matrix, magnitudes_.data());
  if (bound_.follows_order()) return AddInOrder(rows, matrix);
  AddProduct(left_.data(), rows, right_.data(), matrix, sums_.data());
}

void ProductSums::AddInOrder(std::span<const Row> rows, const Matrix& matrix) {
  constexpr int64_t kTermsBetweenPeaks = 32;
  AddProduct(left_squares_.data(), rows, right_squares_.data(), matrix, squares_.data());
  for (int64_t top = 0; top < matrix.height; top += kTermsBetweenPeaks) {
    Matrix part = matrix;
    part.first += top * matrix.pitch;
    part.first_factor += top;
    part.height = std::min(kTermsBetweenPeaks, matrix.height - top);
    AddProduct(left_.data(), rows, right_.data(), part, sums_.data());
    for (const Row& row : rows) {
      const int64_t first = row.sums + matrix.first_sum;
      for (int64_t i = first; i < first + matrix.width; ++i) {
        peaks_[i] = std::max(peaks_[i], FiniteMagnitude(sums_[i]));
      }
    }
  }
}

void ProductSums::MarkUndetermined(int64_t sum) { magnitudes_[sum] = kInfinity; }

void ProductSums::ExpectOne(int64_t sum, double bias, int64_t i, Expected& expected) const {
  const double value = sums_[sum] + bias;
  const double term = FiniteMagnitude(bias);
  SumSizes sizes = {.magnitudes = UpperBound(magnitudes_[sum]) + term};
  if (bound_.follows_order()) {
    sizes.squares = squares_[sum] + term * term;
    sizes.peak = std::max(peaks_[sum], FiniteMagnitude(value));
  }
  ExpectSum(i, value, bound_.Radius(sizes), expected);
}

void ProductSums::Expect(Values bias, int64_t first, int64_t count, Expected& expected) const {
  if (bound_.follows_order()) {
    for (int64_t i = 0; i < count; ++i)
      ExpectOne(i, bias.empty() ? 0 : bias[i], first + i, expected);
    return;
  }
  // The same, in a form that vectorises.
  const auto expect = [&, sums = sums_.data(), magnitudes = magnitudes_.data()](auto bias_of) {
    VectorizedFor(count, [=, bound = bound_, &expected](int64_t i) {
      const double radius =
          bound.WorstCase(UpperBound(magnitudes[i]) + FiniteMagnitude(bias_of(i)));
      ExpectSum(first + i, sums[i] + bias_of(i), radius, expected);
    });
  };
  if (bias.empty()) return expect([](int64_t /*i*/) { return 0.0; });
  expect([bias](int64_t i) { return bias[i]; });
}

void ProductSums::ExpectBroadcast(const Shape& shape, const Shape& output, Values bias,
                                  Expected& expected) const {
  if (shape.elements() == output.elements()) return Expect(bias, 0, expected.size(), expected);
  std::vector<double> positions(shape.elements());
  std::iota(positions.begin(), positions.end(), 0);
  const Expanded sum_of(positions, shape, output);
  for (int64_t i = 0; i < expected.size(); ++i) {
    ExpectOne(static_cast<int64_t>(sum_of.values()[i]), bias[i], i, expected);
  }
}

}  // namespace tilefuzz::matmul
