#include "properties/compare/compare.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/tensor/number_format.h"
#include "core/vectorized.h"

namespace tilefuzz {
namespace {

constexpr Interval kAnything = {-HUGE_VAL, HUGE_VAL};
// An interval this narrow is one value, but for the flushing of denormals.
constexpr double kNoWidth = 0x1p-100;

// With no short circuit, which would be a branch.
template <typename... Conditions>
bool AllOf(Conditions... conditions) {
  return (static_cast<int>(conditions) & ...) != 0;
}

Interval WithSlack(const Expected& expected, int64_t i, const Tolerance& tolerance) {
  const Interval interval = {expected.low(i), expected.high(i)};
  if (!std::isfinite(interval.magnitude())) return interval;
  return interval.Widened(tolerance.slack.relative * interval.magnitude() +
                          tolerance.slack.absolute);
}

Interval AllowedInteger(const Expected& expected, int64_t i, const Tolerance& tolerance) {
  const DType dtype = tolerance.dtype;
  if (tolerance.from_integers && expected.low(i) == expected.high(i)) {
    const double wrapped = RoundTo(dtype, expected.low(i));
    return {wrapped, wrapped};
  }
  const Interval interval = WithSlack(expected, i, tolerance);
  const Interval cut = {std::trunc(interval.low), std::trunc(interval.high)};
  const bool in_range = cut.low >= static_cast<double>(LowestInteger(dtype)) &&
                        cut.high <= static_cast<double>(HighestInteger(dtype));
  return in_range ? cut : kAnything;
}

// Rounding is monotone, so the rounded ends bound the rounded result. A target that does not round
// is right too. Ends that are NaN demand NaN.
Interval AllowedFloat(const Expected& expected, int64_t i, const Tolerance& tolerance) {
  const Interval interval = WithSlack(expected, i, tolerance);
  if (!tolerance.special_values && !interval.fits_float32()) return kAnything;
  if (std::isnan(interval.low)) return interval;
  const Interval rounded = {std::min(interval.low, RoundTo(tolerance.dtype, interval.low)),
                            std::max(interval.high, RoundTo(tolerance.dtype, interval.high))};
  return rounded.Widened(tolerance.steps * StepAt(tolerance.dtype, rounded.magnitude()));
}

Interval AllowedElement(const Expected& expected, int64_t i, const Tolerance& tolerance) {
  return (IsInteger(tolerance.dtype) ? AllowedInteger : AllowedFloat)(expected, i, tolerance);
}

// A block may move by one step of its largest element, unless it can be stored as it is.
std::array<Interval, kBlockSize> AllowedBlock(const Expected& expected, int64_t first,
                                              int64_t count, const Tolerance& tolerance) {
  std::array<Interval, kBlockSize> intervals{};
  bool finite = true;
  double largest = 0;
  for (int64_t k = 0; k < count; ++k) {
    intervals[k] = WithSlack(expected, first + k, tolerance);
    finite = finite && intervals[k].fits_float32();
    largest = std::max(largest, intervals[k].magnitude());
  }
  // An integer is rounded to float32 first, which can carry it into the next binade.
  const double step = StepAt(tolerance.dtype, RoundTo(DType::kFloat32, largest));
  const bool storable = std::all_of(intervals.begin(), intervals.begin() + count, [&](Interval x) {
    const double value = (x.low + x.high) / 2;
    const bool denormal = value != 0 && std::abs(value) < kSmallestNormal;
    return x.high - x.low <= 2 * kSmallestNormal && !denormal &&
           value / step == std::trunc(value / step);
  });
  const double reach =
      storable ? tolerance.steps * step : (tolerance.steps + 1) * step + kSmallestNormal;
  // Inf and NaN wipe out their neighbours.
  for (Interval& interval : intervals) interval = finite ? interval.Widened(reach) : kAnything;
  return intervals;
}

// Calls visit(i, allowed) for each element of a block float tensor with rows of that width.
template <typename Visit>
void ForEachInBlocks(const Expected& expected, int64_t width, const Tolerance& tolerance,
                     Visit visit) {
  for (int64_t row = 0; row < expected.size(); row += width) {
    for (int64_t first = row; first < row + width; first += kBlockSize) {
      const int64_t count = std::min<int64_t>(kBlockSize, row + width - first);
      const auto allowed = AllowedBlock(expected, first, count, tolerance);
      for (int64_t k = 0; k < count; ++k) visit(first + k, allowed[k]);
    }
  }
}

void Judge(const Expected& expected, int64_t i, const Interval& allowed, double actual,
           Comparison& comparison) {
  if (allowed.low == kAnything.low && allowed.high == kAnything.high) {
    comparison.undetermined.push_back(i);
  } else if (std::isnan(allowed.low) ? !std::isnan(actual) : !allowed.Holds(actual)) {
    comparison.wrong.push_back(i);
  } else if (IsVague(expected, i, allowed)) {
    ++comparison.vague;
  }
}

// Calls look(i) for each i below `count` at which `is_clear` is false. That test is vectorised, and
// clears nearly every element of a correct tensor.
template <typename IsClear, typename Look>
void ForEachUnclear(int64_t count, IsClear is_clear, Look look) {
  constexpr int64_t kRun = 512;
  for (int64_t first = 0; first < count; first += kRun) {
    const int64_t last = std::min(first + kRun, count);
    const bool all_clear = Vectorized([=] {
      int64_t suspects = 0;
      for (int64_t i = first; i < last; ++i) suspects |= is_clear(i) ? 0 : 1;
      return suspects == 0;
    });
    for (int64_t i = first; !all_clear && i < last; ++i) {
      if (!is_clear(i)) look(i);
    }
  }
}

// An element is clearly right if it lies between the rounded ends of an interval that is narrow,
// and nowhere near overflow. The full rule, which accepts all of those, judges the rest.
void CompareElements(const Expected& expected, std::span<const double> actual,
                     const Tolerance& tolerance, Comparison& comparison) {
  const auto look = [&](int64_t i) {
    Judge(expected, i, AllowedElement(expected, i, tolerance), actual[i], comparison);
  };
  const bool has_slack = tolerance.slack.relative > 0 || tolerance.slack.absolute > kSmallestNormal;
  // Slack can also push an integer's interval out of the dtype's range, where it is not judged.
  constexpr int kFewSteps = 8;
  if (has_slack || tolerance.steps > kFewSteps) {
    for (int64_t i = 0; i < expected.size(); ++i) look(i);
    return;
  }
  const auto screen = [&](Interval range, auto round) {
    ForEachUnclear(
        expected.size(),
        [=, &expected](int64_t i) {
          const double low = expected.low(i), high = expected.high(i), value = actual[i];
          return AllOf(range.low <= low, round(low) <= value, value <= round(high),
                       high <= range.high, 8 * (high - low) < std::abs(low) + kNoWidth);
        },
        look);
  };
  if (IsInteger(tolerance.dtype)) {
    return screen({static_cast<double>(LowestInteger(tolerance.dtype)),
                   static_cast<double>(HighestInteger(tolerance.dtype))},
                  [](double end) { return std::trunc(end); });
  }
  const auto is_the_only_value = [=, &expected](int64_t i) {
    return AllOf(expected.low(i) == actual[i], expected.high(i) == actual[i]);
  };
  if (tolerance.exact) return ForEachUnclear(expected.size(), is_the_only_value, look);
  WithRounding(tolerance.dtype, [&](auto round) { screen({-0x1p100, 0x1p100}, round); });
}

void CompareBlocks(const Expected& expected, const HostTensor& actual, const Tolerance& tolerance,
                   Comparison& comparison) {
  const auto judge = [&](int64_t i, const Interval& allowed) {
    const double low = expected.low(i);
    const bool is_special = std::isnan(low) || (std::isinf(low) && low == expected.high(i));
    // In a block, inf and NaN may turn into each other, but do not vanish.
    if (!is_special || !tolerance.special_values) {
      Judge(expected, i, allowed, actual.values[i], comparison);
    } else if (std::isfinite(actual.values[i])) {
      comparison.wrong.push_back(i);
    }
  };
  ForEachInBlocks(expected, actual.shape.width(), tolerance, judge);
}

}  // namespace

bool IsVague(const Expected& expected, int64_t i, const Interval& allowed) {
  // No multiple of 0 is wrong, so it is judged by an absolute measure.
  constexpr double kNearZero = 0x1p-10;
  const double right = expected.low(i) / 2 + expected.high(i) / 2;
  if (!(allowed.high - allowed.low > kNoWidth)) return false;
  if (right == 0) return allowed.magnitude() > kNearZero;
  return allowed.Holds(right / 2) || (allowed.fits_float32() && allowed.Holds(right * 2));
}

std::vector<Interval> AllowedValues(const Expected& expected, const Shape& shape,
                                    const Tolerance& tolerance) {
  std::vector<Interval> all(expected.size());
  if (IsBlockFloat(tolerance.dtype)) {
    ForEachInBlocks(expected, shape.width(), tolerance,
                    [&](int64_t i, const Interval& allowed) { all[i] = allowed; });
    return all;
  }
  for (int64_t i = 0; i < expected.size(); ++i) all[i] = AllowedElement(expected, i, tolerance);
  return all;
}

Tolerance ToleranceFor(const TracedStep& step, DType output, const Precision& precision) {
  const OpSpec& op = *step.op;
  const Call& call = step.call;
  const DType computed = step.inferred->natural_dtype;
  Tolerance tolerance = {.dtype = output,
                         .from_integers = IsInteger(computed),
                         .special_values = precision.special_values};
  tolerance.slack = ApproximationOf(precision, op.name);
  const bool reads_float32 = std::ranges::any_of(
      call.inputs, [](const auto& input) { return input && input->dtype == DType::kFloat32; });
  if (reads_float32) tolerance.slack.relative += precision.float32_movement;
  if (!precision.special_values && !IsInteger(output)) tolerance.slack.absolute += kSmallestNormal;
  const bool converts = IsBlockFloat(output) || output != computed;
  tolerance.exact = step.inferred->exact && !converts;
  if (!tolerance.exact) tolerance.steps = precision.output_steps;
  return tolerance;
}

Comparison Compare(const Expected& expected, const HostTensor& actual, const Tolerance& tolerance) {
  Comparison comparison;
  if (expected.find_wrong) {
    for (int64_t i = 0; i < expected.size(); ++i) {
      if (expected.undetermined(i)) comparison.undetermined.push_back(i);
    }
    comparison.wrong = expected.find_wrong(actual.values);
    std::erase_if(comparison.wrong, [&](int64_t i) { return expected.undetermined(i); });
  } else if (IsBlockFloat(tolerance.dtype)) {
    CompareBlocks(expected, actual, tolerance, comparison);
  } else {
    CompareElements(expected, actual.values, tolerance, comparison);
  }
  if (expected.also_accepts) {
    std::erase_if(comparison.wrong,
                  [&](int64_t i) { return expected.also_accepts(i, actual.values[i]); });
  }
  return comparison;
}

double Pcc(const Expected& expected, const HostTensor& actual) {
  const auto finite_or_zero = [](double value) { return std::isfinite(value) ? value : 0; };
  double count = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_yy = 0, sum_xy = 0;
  for (int64_t i = 0; i < expected.size(); ++i) {
    if (expected.undetermined(i)) continue;
    const double x = finite_or_zero((expected.low(i) + expected.high(i)) / 2);
    const double y = finite_or_zero(actual.values[i]);
    ++count;
    sum_x += x;
    sum_y += y;
    sum_xx += x * x;
    sum_yy += y * y;
    sum_xy += x * y;
  }
  return (count * sum_xy - sum_x * sum_y) /
         std::sqrt((count * sum_xx - sum_x * sum_x) * (count * sum_yy - sum_y * sum_y));
}

std::vector<int64_t> Differences(const PackedTensor& a, const PackedTensor& b) {
  const int64_t size = a.size();
  if (size == 0 || (a.dtype() && a.dtype() == b.dtype() &&
                    std::memcmp(a.bytes(), b.bytes(), size * ElementBytes(*a.dtype())) == 0)) {
    return {};
  }
  std::vector<int64_t> positions;
  std::array<double, 1024> x, y;
  for (int64_t first = 0; first < size; first += std::ssize(x)) {
    const int64_t count = std::min(std::ssize(x), size - first);
    a.Read(first, std::span(x).first(count));
    b.Read(first, std::span(y).first(count));
    ForEachUnclear(
        count, [&](int64_t i) { return x[i] == y[i]; },
        [&](int64_t i) {
          if (!std::isnan(x[i]) || !std::isnan(y[i])) positions.push_back(first + i);
        });
  }
  return positions;
}

}  // namespace tilefuzz
