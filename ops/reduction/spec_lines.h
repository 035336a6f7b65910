// The lines of a row-major tensor, and the statistics of one line with the error that any order of
// computing them may leave. A line is the elements that differ only in the reduced dims.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/spec/reference.h"

namespace tilefuzz::reduction {

using Line = std::span<const double>;

class Lines {
 public:
  // `axes` are counted from the front. Lines, and their elements, come in row-major order.
  Lines(std::span<const double> values, const Shape& shape, const Dims& axes);

  int64_t count() const { return std::ssize(starts_); }
  // Where a line's i-th element lies in the tensor.
  int64_t Position(int64_t line, int64_t i) const { return starts_[line] + offsets_[i]; }
  // Valid until the next call.
  Line Gather(int64_t line);

 private:
  std::span<const double> values_;
  std::vector<int64_t> starts_;
  std::vector<int64_t> offsets_;
  std::vector<double> gathered_;
};

// The exact value, and how far a computed one may be from it.
struct Estimate {
  // An intermediate may overflow, after which the result may be anything.
  static Estimate Unknown() { return {0, std::numeric_limits<double>::infinity()}; }

  double value = 0;
  double radius = 0;
};

Estimate SumOf(Line line, const Precision& precision);
Estimate MeanOf(Line line, const Precision& precision);
// Rounding errors multiply, so the value is the middle of the range and not the exact product.
Estimate ProductOf(Line line, const Precision& precision);

// The sum of the squared distances from `center`, over `divisor`. Each distance may be off by the
// center's radius, which also covers a running mean, as in Welford's method.
Estimate MeanSquareOf(Line line, const Estimate& center, int64_t divisor,
                      const Precision& precision);

}  // namespace tilefuzz::reduction
