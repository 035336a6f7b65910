#include "ops/spec/sum_bound.h"

#include <algorithm>
#include <cmath>

namespace tilefuzz {
namespace {

// Errors that each lie in a range of `e` times their term stray from their mean by more than
// 3 e times the root of the terms' squares in under one sum of 10^7 (Hoeffding's inequality).
constexpr double kTermSpread = 3;
// A rounding errs by 0.42 of its limit in the mean square, and the running sum is mostly well
// under its peak, so this is over six standard deviations.
constexpr double kRoundingSpread = 1.5;

}  // namespace

SumBound::SumBound(const Precision& precision, int64_t count, Terms terms, double whole_up_to)
    // A matrix unit adds values by multiplying them with ones.
    : term_error_(terms == Terms::kProducts || precision.terms_per_rounding > 0
                      ? precision.product
                      : precision.float32_movement),
      accumulation_(precision.accumulation) {
  const auto additions = static_cast<double>(count);
  if (precision.terms_per_rounding > 0) {
    roundings_ = 1 + additions / precision.terms_per_rounding;
  }
  factor_ = term_error_ + additions * accumulation_ * (1 + term_error_);
  floor_ = additions * kSmallestNormal;
  if (whole_up_to == kNotWhole) return;
  const bool terms_are_exact = whole_up_to * term_error_ <= 1;
  exact_up_to_ = 1 / std::max(accumulation_, terms_are_exact ? 0 : term_error_);
}

double SumBound::Radius(const SumSizes& sizes) const {
  const double worst_case = WorstCase(sizes.magnitudes);
  if (!follows_order() || !std::isfinite(worst_case) || sizes.magnitudes == 0) return worst_case;
  const double root = std::sqrt(sizes.squares);
  // A term that is cut short shrinks the sum in proportion; the rest of its error is independent.
  const double of_terms = term_error_ * std::min(sizes.magnitudes, sizes.peak + kTermSpread * root);
  // Another order, or a split over cores, moves the running sum by about `root`.
  const double reach = std::min(sizes.magnitudes, sizes.peak + root);
  const double independent = kRoundingSpread * std::sqrt(roundings_) * reach;
  // Alike terms of one sign are all rounded the same way, or lost once the sum is large. The
  // running sum is then half of its peak on average.
  const double one_signed_share = sizes.peak / sizes.magnitudes;
  const double drift = roundings_ * one_signed_share * sizes.peak / 2;
  return std::min(worst_case, of_terms + accumulation_ * std::hypot(independent, drift) + floor_);
}

}  // namespace tilefuzz
