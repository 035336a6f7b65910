#include "ops/reference.h"

#include <algorithm>

namespace tilefuzz {

void Expected::CopyOf(std::span<const double> values) {
  low_.assign(values.begin(), values.end());
  high_ = low_;
}

bool AllWhole(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == std::trunc(value); });
}

SumBound::SumBound(const Precision& precision, int64_t count, Terms terms, bool whole) {
  const double term_error =
      terms == Terms::kProducts ? precision.product : precision.float32_movement;
  const auto additions = static_cast<double>(count);
  factor_ = term_error + additions * precision.accumulation * (1 + term_error);
  floor_ = additions * kSmallestNormal;
  exact_up_to_ = whole ? 1 / std::max(precision.accumulation, term_error) : -1;
}

}  // namespace tilefuzz
