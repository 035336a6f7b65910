// Judges a tensor's elements against the reference's intervals.
#pragma once

#include <cstdint>
#include <vector>

#include "core/tensor/packed_tensor.h"
#include "core/tensor/precision.h"
#include "features/step_view.h"
#include "ops/spec/call.h"
#include "ops/spec/reference.h"

namespace tilefuzz {

// How the result came to be stored, which decides how far the intervals are widened.
struct Tolerance {
  DType dtype = DType::kBfloat16;  // Of the output.
  // The reference's values are integers, which wrap into a narrower dtype. A float outside an
  // integer dtype's range is not judged.
  bool from_integers = false;
  Precision::Approximation slack;
  int steps = 0;  // Of the output's format, beyond correct rounding.
  bool special_values = true;
  bool exact = false;  // No rounding is expected.
};

Tolerance ToleranceFor(const TracedStep& step, DType output, const Precision& precision);

struct Comparison {
  std::vector<int64_t> wrong;  // Row-major positions, in order.
  std::vector<int64_t> undetermined;
  // How many others lie in an interval that would also take half or twice the right value.
  int64_t vague = 0;

  int64_t unjudged() const { return std::ssize(undetermined) + vague; }
};

Comparison Compare(const Expected& expected, const HostTensor& actual, const Tolerance& tolerance);

struct Interval {
  double low;
  double high;

  bool Holds(double value) const { return low <= value && value <= high; }
  double magnitude() const { return std::max(std::abs(low), std::abs(high)); }
  // False for NaN.
  bool fits_float32() const { return -kLargestFloat <= low && high <= kLargestFloat; }
  Interval Widened(double by) const { return {low - by, high + by}; }
};

// The values that Compare takes for each element. All numbers, for one that is undetermined.
std::vector<Interval> AllowedValues(const Expected& expected, const Shape& shape,
                                    const Tolerance& tolerance);

// Whether Compare counts the element as vague, if it lies in `allowed`.
bool IsVague(const Expected& expected, int64_t i, const Interval& allowed);

// One step's output, and all that it is judged by.
struct StepValues {
  StepView step;
  const ReferenceInputs& inputs;
  const Expected& expected;
  const Tolerance& tolerance;
  const HostTensor& actual;
  size_t output = 0;  // Which of the step's it is.
};

// As TTNN's comp_pcc has it, with inf and NaN taken as 0. NaN if either side is constant.
double Pcc(const Expected& expected, const HostTensor& actual);

// The positions at which two tensors of one shape differ. NaN equals NaN, and -0 equals 0.
std::vector<int64_t> Differences(const PackedTensor& a, const PackedTensor& b);

}  // namespace tilefuzz
