#include "core/number_format.h"

#include <algorithm>

#include "core/vectorized.h"

namespace tilefuzz {
namespace {

constexpr int kSignificandBits = 24;
constexpr uint32_t kHiddenBit = 1U << (kSignificandBits - 1);
constexpr uint32_t kSpecialExponent = 255;

uint32_t ExponentField(uint32_t bits) { return (bits >> (kSignificandBits - 1)) & 0xff; }

double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// Inf and NaN get no special care: a code with its top bit set is reassembled under exponent 255.
float DecodeBesideSpecial(int magnitude_bits, uint32_t magnitude) {
  if (magnitude == 0) return 0;
  const int shift = magnitude_bits - std::bit_width(magnitude);
  const uint32_t fraction = (magnitude << (kSignificandBits - magnitude_bits + shift)) % kHiddenBit;
  return std::bit_cast<float>((kSpecialExponent - shift) * kHiddenBit | fraction);
}

}  // namespace

double StepAt(DType dtype, double magnitude) {
  int bits = dtype == DType::kFloat32 ? kSignificandBits : 8;
  if (IsBlockFloat(dtype)) bits = MagnitudeBits(dtype);
  const int exponent = static_cast<int>((std::bit_cast<uint64_t>(magnitude) >> 52) & 0x7ff) - 1023;
  return PowerOfTwo(std::clamp(exponent, -126, 127) - (bits - 1));
}

TILEFUZZ_VECTORIZED uint8_t EncodeBlock(DType dtype, const float* __restrict values,
                                        uint8_t* __restrict codes) {
  uint32_t shared = 0;
  for (int i = 0; i < kBlockSize; ++i) {
    shared = std::max(shared, ExponentField(std::bit_cast<uint32_t>(values[i])));
  }
  if (shared == 0) {
    std::fill_n(codes, kBlockSize, 0);
    return 0;
  }
  const int kept = MagnitudeBits(dtype);
  const int dropped = kSignificandBits - kept;
  for (int i = 0; i < kBlockSize; ++i) {
    const auto bits = std::bit_cast<uint32_t>(values[i]);
    const uint32_t exponent = ExponentField(bits);
    const uint32_t significand = exponent == 0 ? 0 : (bits % kHiddenBit) | kHiddenBit;
    const uint32_t aligned = significand >> std::min(shared - exponent, 31U);
    const uint32_t rounded = aligned + (1U << (dropped - 1)) - 1 + ((aligned >> dropped) & 1);
    // Rounding up never raises the exponent; it clamps.
    const uint32_t magnitude = std::min(rounded >> dropped, (1U << kept) - 1);
    codes[i] = static_cast<uint8_t>(magnitude == 0 ? 0 : magnitude | (bits >> 31) << kept);
  }
  return static_cast<uint8_t>(shared);
}

TILEFUZZ_VECTORIZED void DecodeBlock(DType dtype, uint8_t exponent, const uint8_t* __restrict codes,
                                     float* __restrict values) {
  const int kept = MagnitudeBits(dtype);
  const uint32_t mask = (1U << kept) - 1;
  const auto with_sign = [kept](float magnitude, uint32_t code) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(magnitude) | (code >> kept) << 31);
  };
  if (exponent == kSpecialExponent) {
    // Poisoned padding makes many such blocks, and their codes are all alike.
    for (int i = 0; i < kBlockSize; ++i) {
      values[i] = i > 0 && codes[i] == codes[i - 1]
                      ? values[i - 1]
                      : with_sign(DecodeBesideSpecial(kept, codes[i] & mask), codes[i]);
    }
    return;
  }
  const auto step = static_cast<float>(PowerOfTwo(std::max<int>(exponent, 1) - 127 - (kept - 1)));
  for (int i = 0; i < kBlockSize; ++i) {
    values[i] = with_sign(static_cast<float>(static_cast<int>(codes[i] & mask)) * step, codes[i]);
  }
}

}  // namespace tilefuzz
