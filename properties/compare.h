// Judges a tensor's elements against the reference's intervals.
#pragma once

#include <cstdint>
#include <vector>

#include "core/host_tensor.h"
#include "core/precision.h"
#include "ops/call.h"
#include "ops/reference.h"

namespace tilefuzz {

// Inf, NaN, a denormal, or so large that it may overflow. Only a target whose precision has
// `special_values` is judged on these.
bool IsSpecial(double value);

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
};

Comparison Compare(const Expected& expected, const HostTensor& actual, const Tolerance& tolerance);

// As TTNN's comp_pcc has it, with inf and NaN taken as 0. NaN if either side is constant.
double Pcc(const Expected& expected, const HostTensor& actual);

// The positions at which two tensors of one shape differ. NaN equals NaN, and -0 equals 0.
std::vector<int64_t> Differences(const HostTensor& a, const HostTensor& b);

}  // namespace tilefuzz
