// Rounding to each dtype, bit for bit as TTNN does it on the host.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "core/dtype.h"

namespace tilefuzz {

// To nearest, ties to even. Denormals, -0 and NaN survive.
inline uint16_t ToBfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t rounded = bits + 0x7fff + ((bits >> 16) & 1);
  return static_cast<uint16_t>((value != value ? bits | 0x400000 : rounded) >> 16);
}

// The other conversion that TTNN has, used when a tensor is built from a list of floats.
inline uint16_t TruncateToBfloat16(float value) {
  return static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16);
}

inline float FromBfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

// Cuts toward zero. What no int64_t holds, NaN included, becomes 0.
inline int64_t CutToInteger(double value) {
  return std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : 0;
}

// Wraps into the range of an integer dtype.
constexpr int64_t WrapInteger(DType dtype, int64_t value) {
  if (dtype == DType::kInt32) return static_cast<int32_t>(value);
  return value & HighestInteger(dtype);
}

// One value as the dtype stores it. A block float, which depends on neighbours, is left as float32.
inline double RoundTo(DType dtype, double value) {
  if (IsInteger(dtype)) return static_cast<double>(WrapInteger(dtype, CutToInteger(value)));
  const auto single = static_cast<float>(value);
  return dtype == DType::kBfloat16 ? FromBfloat16(ToBfloat16(single)) : single;
}

// The gap between neighbouring values of a float dtype at this magnitude. For a block float the
// magnitude is that of the block's largest element.
double StepAt(DType dtype, double magnitude);

// How many neighbours along the last dim share an exponent.
inline constexpr int kBlockSize = 16;

// Bits of magnitude in a block float's code. The sign is the bit above them.
constexpr int MagnitudeBits(DType dtype) { return dtype == DType::kBfloat8B ? 7 : 3; }

// Turns kBlockSize values into as many codes, and returns their shared exponent.
uint8_t EncodeBlock(DType dtype, const float* values, uint8_t* codes);
void DecodeBlock(DType dtype, uint8_t exponent, const uint8_t* codes, float* values);

}  // namespace tilefuzz
