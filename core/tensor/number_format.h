// Rounding to each dtype, bit for bit as TTNN does it on the host.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/tensor/dtype.h"

namespace tilefuzz {

// To nearest, ties to even. Denormals, -0 and NaN survive. The low 16 bits are junk.
inline uint32_t Bfloat16InHighHalf(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return value != value ? bits | 0x400000 : bits + 0x7fff + ((bits >> 16) & 1);
}

inline float RoundToBfloat16(float value) {
  return std::bit_cast<float>(Bfloat16InHighHalf(value) & 0xffff0000);
}

// The other conversion that TTNN has, used when a tensor is built from a list of floats.
inline uint16_t TruncateToBfloat16(float value) {
  return static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16);
}

inline uint16_t ToBfloat16(float value) {
  return static_cast<uint16_t>(Bfloat16InHighHalf(value) >> 16);
}
inline float FromBfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

// Truncates toward zero. NaN and values outside int64_t become 0.
inline int64_t TruncateToInteger(double value) {
  return std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : 0;
}

// Wraps into the range of an integer dtype.
constexpr int64_t WrapInteger(DType dtype, int64_t value) {
  if (dtype == DType::kInt32) return static_cast<int32_t>(value);
  return value & HighestInteger(dtype);
}

// One value as the dtype stores it. A block float, which depends on neighbours, is left as float32.
inline double RoundTo(DType dtype, double value) {
  if (IsInteger(dtype)) return static_cast<double>(WrapInteger(dtype, TruncateToInteger(value)));
  const auto single = static_cast<float>(value);
  return dtype == DType::kBfloat16 ? RoundToBfloat16(single) : single;
}

// Calls `visit` with a function that is RoundTo for this dtype, and has no branch to stop a loop
// from vectorising.
template <typename Visit>
auto WithRounding(DType dtype, Visit visit) {
  if (IsInteger(dtype)) {
    return visit([lowest = LowestInteger(dtype),
                  mask = HighestInteger(dtype) - LowestInteger(dtype)](double value) {
      return static_cast<double>(((TruncateToInteger(value) ^ -lowest) & mask) + lowest);
    });
  }
  if (dtype == DType::kBfloat16)
    return visit([](double x) { return RoundTo(DType::kBfloat16, x); });
  return visit([](double x) { return RoundTo(DType::kFloat32, x); });
}

// How many neighbours along the last dim share an exponent.
inline constexpr int kBlockSize = 16;

// Bits of magnitude in a block float's code. The sign is the bit above them.
constexpr int MagnitudeBits(DType dtype) { return dtype == DType::kBfloat8B ? 7 : 3; }

// Of a float32, with its hidden bit.
inline constexpr int kSignificandBits = 24;

inline double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// The gap between neighbouring values of a float dtype at this magnitude. For a block float the
// magnitude is that of the block's largest element.
inline double StepAt(DType dtype, double magnitude) {
  int bits = dtype == DType::kFloat32 ? kSignificandBits : 8;
  if (IsBlockFloat(dtype)) bits = MagnitudeBits(dtype);
  const int exponent = static_cast<int>((std::bit_cast<uint64_t>(magnitude) >> 52) & 0x7ff) - 1023;
  return PowerOfTwo(std::clamp(exponent, -126, 127) - (bits - 1));
}

}  // namespace tilefuzz
