// The ops that rescale each line of a tensor by the line's own statistics.
#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/reduction/spec_lines.h"
#include "ops/spec/draw_shapes.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/sum_bound.h"

namespace tilefuzz::normalization {
namespace {

using reduction::Estimate;
using reduction::Line;
using reduction::Lines;

constexpr size_t kWeight = 1;
constexpr size_t kBias = 2;

absl::StatusOr<Output> InferSoftmax(const Call& call) {
  RETURN_IF_ERROR(Axis(call.args.Int("dim"), call.shape(0).rank()).status());
  return Output{call.shape(0), call.input(0).dtype};
}

// exp(x - max), in which the rounding of the difference grows with its size.
Estimate Exponential(double difference, const Precision& precision) {
  constexpr double kFarBelowUnderflow = 128;
  const double drift = precision.arithmetic * (std::min(-difference, kFarBelowUnderflow) + 2);
  const double value = std::exp(difference);
  return {value, value * drift * (1 + drift) + kSmallestNormal};
}

void SoftmaxReference(const ReferenceInputs& in, Expected& expected) {
  const Precision& precision = in.precision;
  const Shape& shape = in.call.shape(0);
  Lines lines(in.values[0], shape, {Axis(in.call.args.Int("dim"), shape.rank()).value()});
  std::vector<Estimate> terms;
  for (int64_t n = 0; n < lines.count(); ++n) {
    const Line line = lines.Gather(n);
    const double max = std::ranges::max(line);
    Estimate sum;
    terms.clear();
    for (const double x : line) {
      const Estimate& term = terms.emplace_back(Exponential(x - max, precision));
      sum = {sum.value + term.value, sum.radius + term.radius};
    }
    sum.radius += SumBound(precision, std::ssize(line), SumBound::Terms::kValues)
                      .WorstCase(sum.value + sum.radius);
    // However loosely it is added up, the sum is no less than its largest term.
    const double least_sum = std::max(sum.value - sum.radius, 1 - Exponential(0, precision).radius);
    for (int64_t i = 0; i < std::ssize(line); ++i) {
      const double low = (terms[i].value - terms[i].radius) / (sum.value + sum.radius);
      const double high = (terms[i].value + terms[i].radius) / least_sum;
      if (std::isnan(sum.value)) {
        expected.Exactly(lines.Position(n, i), sum.value);
      } else {
        expected.Between(lines.Position(n, i), low - ArithmeticRadius(precision, low, 2),
                         high + ArithmeticRadius(precision, high, 2));
      }
    }
  }
}

// Each spike weighs about as much as the rest of its line.
Sums SoftmaxSums(const Call& call) {
  constexpr double kVanishes = -1e4;
  const Shape& x = call.shape(0);
  if (x.rank() == 0) return {.length = 1, .neutral = kVanishes, .spiked = {UniformData(-4, 4)}};
  const Dims axes = {Axis(call.args.Int("dim"), x.rank()).value()};
  const int64_t length = x[axes[0]];
  // About the natural logarithm, in arithmetic that is the same on every machine.
  const double spike = 0.75 * static_cast<double>(std::bit_width(static_cast<uint64_t>(length)));
  return {length,
          0,
          axes,
          kVanishes,
          {Spiked(UniformData(-1, 1), {spike - 0.5, spike}, 1, axes, x.rank())}};
}

// Often the longest dim, since the length of a line decides how a target holds it.
bool DrawSoftmax(Draw& draw, Call& call, int64_t /*budget*/) {
  const Dims& dims = call.shape(0).dims();
  const int64_t longest = std::ranges::max_element(dims) - dims.begin();
  call.args.Set("dim", draw.Percent(30) ? MaybeFromEnd(draw, longest, dims.size())
                                        : DrawAxis(draw, dims.size()));
  return true;
}

absl::StatusOr<Output> InferNorm(const Call& call) {
  const Shape& x = call.shape(0);
  if (x.rank() == 0) return Unspecified("a scalar has no last dim to normalise");
  const double epsilon = call.args.Number("epsilon");
  if (!(epsilon >= 0 && epsilon < kLargestFloat)) return Unspecified("epsilon is ", epsilon);
  for (const size_t i : {kWeight, kBias}) {
    if (!call.Has(i) || call.shape(i) == Shape{x.width()}) continue;
    // TTNN takes some of these, and torch none.
    if (call.shape(i).width() == x.width() || call.shape(i).elements() == x.width()) {
      return Unspecified("a weight or bias of ", call.shape(i), " is not of rank 1");
    }
    return Invalid("a weight or bias of ", call.shape(i), " does not fit rows of ", x.width());
  }
  return Output{x, call.input(0).dtype};
}

// 1 / sqrt(variance + epsilon). Unknown if the sum cannot be told from 0, or may overflow.
Estimate InverseDeviation(const Estimate& variance, double epsilon, const Precision& precision) {
  const double sum = variance.value + epsilon;
  if (!std::isfinite(sum)) return {1 / sum};
  const double rounding = ArithmeticRadius(precision, sum + variance.radius, 2);
  const double least =
      std::max(sum - variance.radius - rounding, epsilon - ArithmeticRadius(precision, epsilon, 2));
  const double most = sum + variance.radius + rounding;
  if (least <= 0 || most >= kLargestFloat) return Estimate::Unknown();
  const double value = 1 / std::sqrt(sum);
  const double high = 1 / std::sqrt(least);
  return {value, std::max(high - value, value - 1 / std::sqrt(most)) +
                     ArithmeticRadius(precision, high, 2)};
}

// Some targets scale x and the center before they subtract, so the rounding is relative to both.
Estimate Normalized(double x, const Estimate& center, const Estimate& scale,
                    const Precision& precision) {
  const double distance = x - center.value;
  const double slack =
      center.radius + ArithmeticRadius(precision, std::abs(x) + std::abs(center.value), 2);
  return {distance * scale.value, std::abs(distance) * scale.radius +
                                      slack * (scale.value + scale.radius) + kSmallestNormal};
}

// The op's `approximation` is relative to x * weight, but the comparison applies it to the result.
// This adds the difference where the bias makes the result smaller.
Estimate Affine(const Estimate& x, double weight, double bias, double approximation,
                const Precision& precision) {
  if (std::isnan(x.value) || std::isnan(weight) || std::isnan(bias))
    return {x.value + weight + bias};
  const double radius = x.radius * std::abs(weight);
  const double magnitude =
      std::abs(x.value * weight) + radius + (std::isfinite(bias) ? std::abs(bias) : 0);
  const double rounding = ArithmeticRadius(precision, magnitude, 2);
  if (!(magnitude + rounding < kLargestFloat)) return Estimate::Unknown();
  const double scaled = x.value * weight;
  const double cancelled = std::max(std::abs(scaled) - std::abs(scaled + bias), 0.0);
  return {scaled + bias, radius + rounding + approximation * cancelled};
}

template <bool kCentered>
void NormReference(const ReferenceInputs& in, Expected& expected) {
  const Precision& precision = in.precision;
  const int64_t width = in.call.shape(0).width();
  const double epsilon = in.call.args.Number("epsilon");
  const bool has_weight = in.call.Has(kWeight);
  const bool has_bias = in.call.Has(kBias);
  const double approximation =
      ApproximationOf(precision, kCentered ? "layer_norm" : "rms_norm").relative;
  for (int64_t start = 0; start < expected.size(); start += width) {
    const Line row = in.values[0].subspan(start, width);
    const Estimate center = kCentered ? reduction::MeanOf(row, precision) : Estimate();
    const Estimate scale = InverseDeviation(reduction::MeanSquareOf(row, center, width, precision),
                                            epsilon, precision);
    for (int64_t i = 0; i < width; ++i) {
      const Estimate y = Affine(Normalized(row[i], center, scale, precision),
                                has_weight ? in.values[kWeight][i] : 1,
                                has_bias ? in.values[kBias][i] : 0, approximation, precision);
      expected.Near(start + i, y.value, y.radius);
    }
  }
}

Sums NormSums(const Call& call) {
  const Shape& x = call.shape(0);
  const Dims axes = {x.rank() - 1};
  // A lone element has no variance, so its rounding is divided by the root of epsilon.
  const double root = std::sqrt(call.args.Number("epsilon"));
  const Data rows =
      x.width() == 1 ? UniformData(root, 2 * root)
                     : Spiked(UniformData(-1, 3), SpikesAboveNoise(x.width()), 1, axes, x.rank());
  return {x.width(), 0, axes, 0, {rows, UniformData(0.5, 2), UniformData(-1, 1)}};
}

bool DrawNorm(Draw& draw, Call& call, int64_t /*budget*/) {
  if (call.shape(0).rank() == 0) return false;
  const Shape row = {call.shape(0).width()};
  const bool has_weight = draw.Percent(60);
  const bool has_bias = draw.Percent(has_weight ? 65 : 25);
  if (has_weight) call.AddInput(row);
  if (has_bias && !has_weight) call.SkipInput();
  if (has_bias) call.AddInput(row);
  // The large ones show an epsilon that is dropped, or added outside the root.
  call.args.Set("epsilon", draw.Feature("args.epsilon", [&] {
    return draw.Among({1e-12, 1e-6, 1e-5, 1e-5, 0.125, 1.0});
  }));
  return true;
}

void RepairNorm(Call& call) {
  for (const size_t i : {kWeight, kBias}) {
    if (call.Has(i)) call.shape(i) = {call.shape(0).width()};
  }
}

InputSpec Floats(std::string_view name, double low, double high, bool optional = false) {
  return {.name = name,
          .dtypes = DTypes::kFloats,
          .optional = optional,
          .data = [low, high](const Call&) { return UniformData(low, high); }};
}

// The data is off centre, so that a wrong mean shows.
template <bool kCentered>
OpSpec Norm(std::string_view name, std::string_view summary) {
  return {.name = name,
          .summary = summary,
          .inputs = {Floats("x", -1, 3), Floats("weight", 0.5, 2, /*optional=*/true),
                     Floats("bias", -1, 1, /*optional=*/true)},
          .args = {{"epsilon", ArgKind::kNumber, 1e-12}},
          .infer = InferNorm,
          .reference = NormReference<kCentered>,
          .sums = NormSums,
          .draw_shape = [](Draw& draw, int64_t budget) { return DrawShape(draw, budget, 1); },
          .draw = DrawNorm,
          .repair = RepairNorm};
}

}  // namespace

std::vector<OpSpec> Specs() {
  return {
      {.name = "softmax",
       .summary = "exp(x) over its sum along `dim`",
       .inputs = {Floats("x", -4, 4)},
       .args = {{"dim", ArgKind::kAxis, int64_t{-1}}},
       .infer = InferSoftmax,
       .reference = SoftmaxReference,
       .sums = SoftmaxSums,
       .draw = DrawSoftmax},
      Norm<true>("layer_norm", "(x - mean) / sqrt(variance + epsilon) * weight + bias, row by row"),
      Norm<false>("rms_norm", "x / sqrt(mean of squares + epsilon) * weight + bias, row by row"),
  };
}

}  // namespace tilefuzz::normalization
