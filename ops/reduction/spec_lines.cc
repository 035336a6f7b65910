#include "ops/reduction/spec_lines.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "ops/spec/sum_bound.h"

namespace tilefuzz::reduction {
namespace {

// Each of `positions` followed by the rest of its run along one more dim.
std::vector<int64_t> Extended(const std::vector<int64_t>& positions, int64_t size, int64_t stride) {
  std::vector<int64_t> extended;
  extended.reserve(positions.size() * size);
  for (const int64_t position : positions) {
    for (int64_t i = 0; i < size; ++i) extended.push_back(position + i * stride);
  }
  return extended;
}

// The sums of two terms over the line, each in eight running sums so that the loop vectorises.
template <typename First, typename Second>
std::array<double, 2> Totals(Line line, First first, Second second) {
  constexpr size_t kSums = 8;
  return Vectorized([=] {
    std::array<double, kSums> firsts{}, seconds{};
    size_t done = 0;
    for (; done + kSums <= line.size(); done += kSums) {
      for (size_t i = 0; i < kSums; ++i) firsts[i] += first(line[done + i]);
      for (size_t i = 0; i < kSums; ++i) seconds[i] += second(line[done + i]);
    }
    std::array totals = {std::reduce(firsts.begin(), firsts.end()),
                         std::reduce(seconds.begin(), seconds.end())};
    for (const double x : line.subspan(done))
      totals = {totals[0] + first(x), totals[1] + second(x)};
    return totals;
  });
}

Estimate BoundedSum(Line line, const Precision& precision, bool whole) {
  const auto [sum, magnitudes] =
      Totals(line, std::identity(), [](double x) { return FiniteMagnitude(x); });
  if (std::isnan(sum)) return {sum};
  const SumBound bound(precision, std::ssize(line), SumBound::Terms::kValues,
                       whole ? magnitudes : SumBound::kNotWhole);
  SumSizes sizes = {.magnitudes = magnitudes};
  if (bound.follows_order()) {
    RunningSum running;
    for (const double x : line) running.Add(x);
    sizes = running.sizes();
  }
  const double radius = bound.Radius(sizes);
  // An overflow could also meet an infinity of the other sign.
  return std::isfinite(radius) ? Estimate{sum, radius} : Estimate::Unknown();
}

// A target may multiply by the divisor's reciprocal, which makes two operations.
Estimate Divided(const Estimate& sum, int64_t divisor, const Precision& precision) {
  const double value = sum.value / static_cast<double>(divisor);
  const double radius = sum.radius / static_cast<double>(divisor);
  if (!std::isfinite(value)) return {value};
  return {value, radius + ArithmeticRadius(precision, std::abs(value) + radius, 2)};
}

}  // namespace

Lines::Lines(std::span<const double> values, const Shape& shape, const Dims& axes)
    : values_(values), starts_({0}) {
  if (!values.empty()) offsets_ = {0};
  const Dims strides = shape.dims().Strides();
  for (int i = 0; i < shape.rank(); ++i) {
    std::vector<int64_t>& positions = std::ranges::count(axes, i) > 0 ? offsets_ : starts_;
    positions = Extended(positions, shape[i], strides[i]);
  }
  gathered_.resize(offsets_.size());
}

Line Lines::Gather(int64_t line) {
  const bool is_one_run = !offsets_.empty() && offsets_.back() + 1 == std::ssize(offsets_);
  if (is_one_run) return values_.subspan(starts_[line], offsets_.size());
  for (int64_t i = 0; i < std::ssize(gathered_); ++i) gathered_[i] = values_[Position(line, i)];
  return gathered_;
}

Estimate SumOf(Line line, const Precision& precision) {
  return BoundedSum(line, precision, AllWhole(line));
}

// TTNN scales each term before it adds them, so not even the mean of whole numbers is exact.
Estimate MeanOf(Line line, const Precision& precision) {
  return Divided(BoundedSum(line, precision, /*whole=*/false), std::ssize(line), precision);
}

// In the worst order, all factors above 1 meet first, or all those below.
Estimate ProductOf(Line line, const Precision& precision) {
  double growing = 1;
  double shrinking = 1;
  double special = 1;  // The product of the zeros, infinities and NaNs.
  double count = 0;    // Of the factors that can round a product, which powers of two cannot.
  for (const double x : line) {
    int exponent = 0;
    count += std::abs(std::frexp(x, &exponent)) == 0.5 ? 0 : 1;
    (x == 0 || !std::isfinite(x) ? special : std::abs(x) > 1 ? growing : shrinking) *= x;
  }
  if (std::isnan(special)) return {special};

  const double error = precision.arithmetic + precision.float32_movement;
  const double drift = std::expm1(count * std::log1p(error));
  const double largest = std::abs(growing) * (1 + drift);
  if (largest >= kLargestFloat) return Estimate::Unknown();
  const bool may_underflow = std::abs(shrinking) < kSmallestNormal * (1 + drift);
  if (may_underflow && std::isinf(special)) return Estimate::Unknown();

  // No rounding changes a sign, or reaches zero. The least factor stays clear of the precision of
  // a double, in which the ends are worked out from the middle.
  const double most = 1 + drift;
  const double least = std::pow(1 - error, count) - (count > 0 ? most * 0x1p-50 : 0);
  const double product = growing * shrinking * special;
  return {product * (most + least) / 2,
          std::abs(product) * (most - least) / 2 + (may_underflow ? kSmallestNormal * largest : 0)};
}

Estimate MeanSquareOf(Line line, const Estimate& center, int64_t divisor,
                      const Precision& precision) {
  const double mean = center.value;
  const auto [squares, distances] = Totals(
      line, [mean](double x) { return (x - mean) * (x - mean); },
      [mean](double x) { return std::abs(x - mean); });
  if (divisor <= 0 || std::isnan(squares)) return {std::numeric_limits<double>::quiet_NaN()};
  if (!std::isfinite(center.radius)) return Estimate::Unknown();
  if (std::isinf(squares)) return {squares};

  double radius = center.radius * (2 * distances + center.radius * std::ssize(line));
  radius += ArithmeticRadius(precision, squares + radius, 2);
  radius +=
      SumBound(precision, std::ssize(line), SumBound::Terms::kProducts).WorstCase(squares + radius);
  return Divided({squares, radius}, divisor, precision);
}

}  // namespace tilefuzz::reduction
