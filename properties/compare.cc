#include "properties/compare.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/number_format.h"
#include "core/vectorized.h"

namespace tilefuzz {
namespace {

enum class Judgement : uint8_t { kRight, kWrong, kUndetermined };

struct Interval {
  double low;
  double high;

  bool Holds(double value) const { return low <= value && value <= high; }
  double magnitude() const { return std::max(std::abs(low), std::abs(high)); }
  // False for NaN.
  bool fits_float32() const { return -kLargestFloat <= low && high <= kLargestFloat; }
  Interval Widened(double by) const { return {low - by, high + by}; }
};

// With no short circuit, which would be a branch.
template <typename... Conditions>
bool AllOf(Conditions... conditions) {
  return (static_cast<int>(conditions) & ...) != 0;
}

Judgement RightIf(bool condition) { return condition ? Judgement::kRight : Judgement::kWrong; }

Interval WithSlack(const Expected& expected, int64_t i, const Tolerance& tolerance) {
  const Interval interval = {expected.low(i), expected.high(i)};
  if (!std::isfinite(interval.magnitude())) return interval;
  return interval.Widened(tolerance.slack.relative * interval.magnitude() +
                          tolerance.slack.absolute);
}

Judgement JudgeInteger(const Expected& expected, int64_t i, double actual,
                       const Tolerance& tolerance) {
  const DType dtype = tolerance.dtype;
  if (tolerance.from_integers && expected.low(i) == expected.high(i)) {
    return RightIf(actual == RoundTo(dtype, expected.low(i)));
  }
  const Interval interval = WithSlack(expected, i, tolerance);
  const Interval cut = {std::trunc(interval.low), std::trunc(interval.high)};
  const bool in_range = cut.low >= static_cast<double>(LowestInteger(dtype)) &&
                        cut.high <= static_cast<double>(HighestInteger(dtype));
  return in_range ? RightIf(cut.Holds(actual)) : Judgement::kUndetermined;
}

// Rounding is monotone, so the rounded ends bound the rounded result. A target that does not round
// is right too.
Judgement JudgeFloat(const Expected& expected, int64_t i, double actual,
                     const Tolerance& tolerance) {
  if (expected.undetermined(i)) return Judgement::kUndetermined;
  if (expected.low(i) <= actual && actual <= expected.high(i)) return Judgement::kRight;
  const Interval interval = WithSlack(expected, i, tolerance);
  if (!tolerance.special_values && !interval.fits_float32()) return Judgement::kUndetermined;
  if (std::isnan(interval.low)) return RightIf(std::isnan(actual));
  const Interval rounded = {std::min(interval.low, RoundTo(tolerance.dtype, interval.low)),
                            std::max(interval.high, RoundTo(tolerance.dtype, interval.high))};
  return RightIf(rounded.Widened(tolerance.steps * StepAt(tolerance.dtype, rounded.magnitude()))
                     .Holds(actual));
}

void Record(Judgement judgement, int64_t i, Comparison& comparison) {
  if (judgement == Judgement::kWrong) comparison.wrong.push_back(i);
  if (judgement == Judgement::kUndetermined) comparison.undetermined.push_back(i);
}

// Calls look(i) for each i below `count` at which `is_clear` is false. That test is vectorised, and
// clears nearly every element of a correct tensor.
template <typename IsClear, typename Look>
void ForEachSuspect(int64_t count, IsClear is_clear, Look look) {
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

// An element is plainly right if it lies between the rounded ends of an interval that is nowhere
// near overflow. The full rule, which accepts all of those, judges the rest.
void CompareElements(const Expected& expected, std::span<const double> actual,
                     const Tolerance& tolerance, Comparison& comparison) {
  const auto judge = IsInteger(tolerance.dtype) ? JudgeInteger : JudgeFloat;
  const auto look = [&](int64_t i) {
    Record(judge(expected, i, actual[i], tolerance), i, comparison);
  };
  const auto screen = [&](Interval range, auto round) {
    ForEachSuspect(
        expected.size(),
        [=, &expected](int64_t i) {
          const double low = expected.low(i), high = expected.high(i), value = actual[i];
          return AllOf(range.low <= low, round(low) <= value, value <= round(high),
                       high <= range.high);
        },
        look);
  };
  if (!IsInteger(tolerance.dtype)) {
    const auto is_the_only_value = [=, &expected](int64_t i) {
      return AllOf(expected.low(i) == actual[i], expected.high(i) == actual[i]);
    };
    if (tolerance.exact) return ForEachSuspect(expected.size(), is_the_only_value, look);
    return WithRounding(tolerance.dtype, [&](auto round) { screen({-0x1p100, 0x1p100}, round); });
  }
  // Slack can push an integer's interval out of the dtype's range, where it is not judged.
  if (tolerance.slack.relative > 0 || tolerance.slack.absolute > 0) {
    for (int64_t i = 0; i < expected.size(); ++i) look(i);
    return;
  }
  screen({static_cast<double>(LowestInteger(tolerance.dtype)),
          static_cast<double>(HighestInteger(tolerance.dtype))},
         [](double end) { return std::trunc(end); });
}

// A block may move by one step of its largest element, unless it can be stored as it is.
void CompareBlock(const Expected& expected, const HostTensor& actual, const Tolerance& tolerance,
                  int64_t first, int64_t count, Comparison& comparison) {
  std::array<Interval, kBlockSize> intervals;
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
    const bool denormal = x.low != 0 && std::abs(x.low) < kSmallestNormal;
    return x.low == x.high && !denormal && x.low / step == std::trunc(x.low / step);
  });
  const double reach =
      storable ? tolerance.steps * step : (tolerance.steps + 1) * step + kSmallestNormal;
  for (int64_t k = 0; k < count; ++k) {
    const double value = actual.values[first + k];
    Judgement judgement = RightIf(intervals[k].Widened(reach).Holds(value));
    if (!finite) {
      // Inf and NaN wipe out their neighbours, and may turn into each other, but do not vanish.
      const bool is_special =
          std::isnan(intervals[k].low) ||
          (std::isinf(intervals[k].low) && intervals[k].low == intervals[k].high);
      judgement = is_special && tolerance.special_values ? RightIf(!std::isfinite(value))
                                                         : Judgement::kUndetermined;
    }
    Record(judgement, first + k, comparison);
  }
}

}  // namespace

bool IsSpecial(double value) {
  const double magnitude = std::abs(value);
  return !(magnitude < 0x1p126) || (magnitude != 0 && magnitude < kSmallestNormal);
}

Tolerance ToleranceFor(const TracedStep& step, DType output, const Precision& precision) {
  const OpSpec& op = *step.op;
  const Call& call = step.call;
  const DType computed = step.inferred->natural_dtype;
  Tolerance tolerance = {.dtype = output,
                         .from_integers = IsInteger(computed),
                         .special_values = precision.special_values};
  if (const auto found = precision.approximations.find(op.name);
      found != precision.approximations.end()) {
    tolerance.slack = found->second;
  }
  const bool reads_float32 = std::ranges::any_of(
      call.inputs, [](const auto& input) { return input && input->dtype == DType::kFloat32; });
  if (reads_float32) tolerance.slack.relative += precision.float32_movement;
  if (!precision.special_values && !IsInteger(output)) tolerance.slack.absolute += kSmallestNormal;
  const bool converts = IsBlockFloat(output) || output != computed;
  tolerance.exact = op.exact && !converts;
  if (!tolerance.exact) tolerance.steps = precision.output_steps;
  return tolerance;
}

Comparison Compare(const Expected& expected, const HostTensor& actual, const Tolerance& tolerance) {
  Comparison comparison;
  if (IsBlockFloat(tolerance.dtype)) {
    const int64_t width = actual.shape.width();
    for (int64_t row = 0; row < expected.size(); row += width) {
      for (int64_t column = 0; column < width; column += kBlockSize) {
        CompareBlock(expected, actual, tolerance, row + column,
                     std::min<int64_t>(kBlockSize, width - column), comparison);
      }
    }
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

std::vector<int64_t> Differences(const HostTensor& a, const HostTensor& b) {
  std::vector<int64_t> positions;
  const double* const x = a.values.data();
  const double* const y = b.values.data();
  ForEachSuspect(
      std::ssize(a.values), [=](int64_t i) { return x[i] == y[i]; },
      [&](int64_t i) {
        if (!std::isnan(x[i]) || !std::isnan(y[i])) positions.push_back(i);
      });
  return positions;
}

}  // namespace tilefuzz
