// Turning kBlockSize values into as many codes and a shared exponent, and back, bit for bit as TTNN
// does it on the host. The loops have no branch, so that each is a few vector instructions.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/tensor/number_format.h"

namespace tilefuzz {

using BlockValues = std::array<float, kBlockSize>;

struct EncodedBlock {
  std::array<uint32_t, kBlockSize> codes;  // As wide as the values, to share their vector lanes.
  uint32_t exponent;
};

inline constexpr int kFractionBits = kSignificandBits - 1;

inline EncodedBlock EncodeBlock(DType dtype, const BlockValues& values) {
  constexpr uint32_t kHiddenBit = 1U << kFractionBits;
  const auto exponent_of = [](float x) {
    return (std::bit_cast<uint32_t>(x) >> kFractionBits) & 0xff;
  };
  uint32_t shared = 0;
  for (const float value : values) shared = std::max(shared, exponent_of(value));

  const int kept = MagnitudeBits(dtype);
  const int dropped = kSignificandBits - kept;
  EncodedBlock block;
  block.exponent = shared;
  for (int i = 0; i < kBlockSize; ++i) {
    const auto bits = std::bit_cast<uint32_t>(values[i]);
    const uint32_t exponent = exponent_of(values[i]);
    const uint32_t significand = exponent == 0 ? 0 : (bits % kHiddenBit) | kHiddenBit;
    const uint32_t aligned = significand >> std::min(shared - exponent, 31U);
    const uint32_t rounded = aligned + (1U << (dropped - 1)) - 1 + ((aligned >> dropped) & 1);
    // Rounding up never raises the exponent; it clamps.
    const uint32_t magnitude = std::min(rounded >> dropped, (1U << kept) - 1);
    block.codes[i] = magnitude == 0 ? 0 : magnitude | (bits >> 31) << kept;
  }
  return block;
}

// Inf and NaN get no special care: a code with its top bit set is reassembled under exponent 255.
// So that exponent is reached by adding 1 to that of a finite product.
inline BlockValues DecodeBlock(DType dtype, const EncodedBlock& block) {
  const int kept = MagnitudeBits(dtype);
  const int exponent = std::clamp(static_cast<int>(block.exponent), 1, 254);
  const auto step = static_cast<float>(PowerOfTwo(exponent - 127 - (kept - 1)));
  const uint32_t carry = block.exponent == 255 ? 1U << kFractionBits : 0;
  BlockValues values;
  for (int i = 0; i < kBlockSize; ++i) {
    const auto magnitude = static_cast<int>(block.codes[i] & ((1U << kept) - 1));
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * step);
    const uint32_t sign = (block.codes[i] >> kept) << 31;
    values[i] = std::bit_cast<float>((bits + (magnitude == 0 ? 0 : carry)) | sign);
  }
  return values;
}

}  // namespace tilefuzz
