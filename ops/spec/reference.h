// What a reference is given and what it answers. References compute in double on logical row-major
// data, and know nothing of tiles or shards. One that is more than plain loops is checked against
// plain loops in reference_test.cc.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "core/tensor/host_tensor.h"
#include "core/tensor/precision.h"
#include "core/vectorized.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {

struct ReferenceInputs {
  const Call& call;
  // Of each input, as the target holds them. Empty for a skipped one.
  std::vector<std::span<const double>> values;
  const Precision& precision;
  Shape output_shape;
  // If present, the op is elementwise, and is given and asked for only so many of the elements.
  std::optional<int64_t> piece;
};

// For each element, where a correct result lies before it is rounded to the output's dtype. The
// comparison adds that rounding, so a reference need not think of the output's format.
class Expected {
 public:
  // A reference must set every element.
  explicit Expected(int64_t elements) : low_(elements), high_(elements) {}

  // NaN demands NaN.
  void Exactly(int64_t i, double value) { Between(i, value, value); }
  void Between(int64_t i, double low, double high) {
    low_[i] = low;
    high_[i] = high;
  }
  // The radius is ignored if the value is not finite.
  void Near(int64_t i, double value, double radius) {
    const double reach = std::isfinite(value) ? radius : 0;
    const bool is_bounded = std::isfinite(reach);
    Between(i, is_bounded ? value - reach : -kInfinity, is_bounded ? value + reach : kInfinity);
  }
  // Anything is right, NaN too: an intermediate could overflow, or the row is ill-conditioned.
  void Undetermined(int64_t i) {
    if (high_.empty()) high_ = low_;
    Between(i, -kInfinity, kInfinity);
  }

  // For a reference that only moves and selects: each element is exactly what it writes here, which
  // takes half the memory. After that it may only make elements undetermined.
  std::span<double> ExactValues() {
    high_ = HostValues();
    return low_;
  }
  void CopyOf(std::span<const double> values);

  int64_t size() const { return std::ssize(low_); }
  double low(int64_t i) const { return low_[i]; }
  double high(int64_t i) const { return (high_.empty() ? low_ : high_)[i]; }
  bool undetermined(int64_t i) const { return low(i) == -kInfinity && high(i) == kInfinity; }

  // For an op with several right answers that do not form an interval, such as argmax.
  std::function<bool(int64_t i, double actual)> also_accepts;
  // For an output whose elements are right only together, such as the indices of a sort. It
  // replaces the comparison, and gives the wrong positions in order.
  std::function<std::vector<int64_t>(std::span<const double> actual)> find_wrong;

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  HostValues low_;
  HostValues high_;  // Empty if it would equal `low_`.
};

// A tensor's values as if it were broadcast to a larger shape. They must outlive this.
class Expanded {
 public:
  Expanded(std::span<const double> values, const Shape& shape, const Shape& broadcast);

  std::span<const double> values() const { return copies_.empty() ? original_ : copies_; }

 private:
  std::span<const double> original_;
  std::vector<double> copies_;  // Empty if nothing is repeated.
};

// Beyond this an intermediate may overflow float32; below the other, it may be flushed to zero.
inline constexpr double kLargestFloat = std::numeric_limits<float>::max();
inline constexpr double kSmallestNormal = std::numeric_limits<float>::min();

// How far `operations` float operations may leave a result of this magnitude.
inline double ArithmeticRadius(const Precision& precision, double magnitude, int operations = 1) {
  return operations * (precision.arithmetic * std::abs(magnitude) + kSmallestNormal);
}

// What a term adds to the bound of a sum: inf and NaN decide the sum by themselves.
inline double FiniteMagnitude(double term) { return std::isfinite(term) ? std::abs(term) : 0; }

bool AllWhole(std::span<const double> values);

// The reference of an op that keeps its input's elements in their order.
void SameValues(const ReferenceInputs& in, Expected& expected);

}  // namespace tilefuzz
