// How far from the exact result a correct target may be.
#pragma once

#include <map>
#include <string>

namespace tilefuzz {

// Errors are relative unless named absolute. The defaults are the model's, and are tight: it
// computes in IEEE float32 and rounds to nearest once, on packing.
struct Precision {
  struct Approximation {
    double relative = 0;
    double absolute = 0;
  };

  // Of one addition, multiplication or library function, before the result is stored.
  double arithmetic = 0x1p-23;
  // Of each product in a matmul or a convolution.
  double product = 0x1p-24;
  // Of one addition into an accumulator.
  double accumulation = 0x1p-24;
  // What a float32 value may lose when it is only moved or selected.
  double float32_movement = 0;
  // Steps of the output format that a computed result may lie beyond correct rounding.
  int output_steps = 0;
  // Whether inf, NaN and denormals behave as in IEEE 754. If not, they are not drawn or judged.
  bool special_values = true;
  // Further error of the ops that the target approximates, by their names.
  std::map<std::string, Approximation, std::less<>> approximations;
};

}  // namespace tilefuzz
