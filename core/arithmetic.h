// Integer arithmetic on sizes that throws or saturates where the processor would trap or wrap.
#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace tilefuzz {

// For a divisor that comes from a shape or a plan, which a fault or an empty tensor can make zero.
constexpr int64_t FloorDiv(int64_t a, int64_t b) {
  if (b <= 0) throw std::domain_error("division by a size that is not positive");
  return a / b;
}

constexpr int64_t Remainder(int64_t a, int64_t b) { return a - FloorDiv(a, b) * b; }
constexpr int64_t CeilDiv(int64_t a, int64_t b) { return FloorDiv(a + b - 1, b); }
constexpr int64_t RoundUp(int64_t a, int64_t multiple) { return CeilDiv(a, multiple) * multiple; }
constexpr int64_t RoundDown(int64_t a, int64_t multiple) { return a - Remainder(a, multiple); }

// The product of two sizes that are not negative, or the largest int64_t if it is beyond that.
constexpr int64_t SaturatingProduct(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<int64_t>::max() : product;
}

}  // namespace tilefuzz
