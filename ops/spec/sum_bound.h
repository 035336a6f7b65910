// How far a computed sum may be from the exact one.
//
// The worst case, in any order of summation, grows with the square of the number of terms. That is
// narrow enough for float32, but in a bfloat16 accumulator it passes the sum itself at a few
// hundred terms. So a precision with `terms_per_rounding` also gets the bound that holds when the
// terms are added about in order, and their errors are independent unless the terms have one sign.
#pragma once

#include <cstdint>
#include <limits>

#include "core/tensor/precision.h"
#include "ops/spec/reference.h"

namespace tilefuzz {

// The sizes of one sum, over its finite terms.
struct SumSizes {
  double magnitudes = 0;  // The sum of the terms' magnitudes,
  double squares = 0;     // and of their squares.
  double peak = 0;        // The largest magnitude that the running sum reaches.
};

class SumBound {
 public:
  enum class Terms : uint8_t { kValues, kProducts };

  static constexpr double kNotWhole = std::numeric_limits<double>::infinity();

  // If all terms are whole numbers, small sums are exact; `whole_up_to` is then a bound on a term.
  SumBound(const Precision& precision, int64_t count, Terms terms, double whole_up_to = kNotWhole);

  // Whether `Radius` reads more than the magnitudes.
  bool follows_order() const { return roundings_ > 0; }

  // Both are infinite if a partial sum could overflow.
  double Radius(const SumSizes& sizes) const;
  double WorstCase(double magnitudes) const {
    const double radius = factor_ * magnitudes + floor_;
    const double bound =
        magnitudes + radius < kLargestFloat ? radius : std::numeric_limits<double>::infinity();
    return magnitudes <= exact_up_to_ ? 0 : bound;
  }

 private:
  double term_error_;
  double accumulation_;
  double roundings_ = 0;
  double factor_;
  double floor_;
  double exact_up_to_ = -1;
};

// The sum of the terms, and its sizes, as they are added one by one.
class RunningSum {
 public:
  void Add(double term) {
    const double magnitude = FiniteMagnitude(term);
    value_ += term;
    sizes_ = {sizes_.magnitudes + magnitude, sizes_.squares + magnitude * magnitude,
              std::max(sizes_.peak, FiniteMagnitude(value_))};
  }

  double value() const { return value_; }
  const SumSizes& sizes() const { return sizes_; }

 private:
  double value_ = 0;
  SumSizes sizes_;
};

}  // namespace tilefuzz
