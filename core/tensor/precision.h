// How far from the exact result a correct target may be.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz {

// Errors are relative unless named absolute. The defaults are the device model's, and are tight: it
// computes in IEEE float32 and rounds to nearest once, on packing.
struct Precision {
  struct Approximation {
    double relative = 0;
    double absolute = 0;
  };

  // Different limits for some calls. If several overrides apply, the last wins.
  struct Override {
    std::vector<std::string> ops;
    std::string when;  // An expression about the step, if it is not for all calls of those ops.
    std::optional<double> arithmetic;
    std::optional<double> product;
    std::optional<double> accumulation;
    std::optional<double> float32_movement;
    std::optional<int> output_steps;
    std::optional<int> terms_per_rounding;
    std::optional<Approximation> approximation;
  };

  // Of one addition, multiplication or library function, before the result is stored.
  double arithmetic = 0x1p-23;
  // Of each product in a matmul or a convolution.
  double product = 0x1p-24;
  // Of one addition into an accumulator.
  double accumulation = 0x1p-24;
  // What a float32 value may lose when it is only moved or selected, or read as an operand.
  double float32_movement = 0;
  // Steps of the output format that a computed result may lie beyond correct rounding.
  int output_steps = 0;
  // Whether inf, NaN and denormals behave as in IEEE 754. If not, they are not drawn or judged.
  bool special_values = true;
  // Further error of the ops that the target approximates, by their names.
  std::map<std::string, Approximation, std::less<>> approximations;
  // If not 0, sums are formed as in a matrix unit, which adds this many products before it rounds.
  // They then get the narrower bound of ops/spec/sum_bound.h, and not that of the worst case.
  int terms_per_rounding = 0;
  std::vector<Override> overrides;
};

// Suits a library that computes in float32. tilefuzz.Precision has the same defaults.
inline Precision DefaultPythonPrecision() {
  return {.arithmetic = 0x1p-21,
          .product = 0x1p-23,
          .accumulation = 0x1p-23,
          .output_steps = 1,
          .special_values = false};
}

// Whether some sums are accumulated in about the 8 bits of bfloat16, or the 11 of float16.
inline bool HasCoarseSums(const Precision& precision) {
  double coarsest = precision.accumulation;
  for (const Precision::Override& row : precision.overrides) {
    coarsest = std::max(coarsest, row.accumulation.value_or(0));
  }
  return coarsest > 0x1p-16;
}

// Zero for an op that the target does not approximate.
inline Precision::Approximation ApproximationOf(const Precision& precision, std::string_view op) {
  const auto found = precision.approximations.find(op);
  return found == precision.approximations.end() ? Precision::Approximation() : found->second;
}

}  // namespace tilefuzz
