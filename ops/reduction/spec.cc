// The ops that turn each line of a tensor into one element.
#include <algorithm>
#include <cmath>

#include "core/tensor/number_format.h"
#include "ops/reduction/spec_lines.h"
#include "ops/spec/draw_shapes.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz::reduction {
namespace {

// Counted from the front. For argmax, `dim` is one number or none.
absl::StatusOr<Dims> AxesOf(const Call& call) {
  const int rank = call.shape(0).rank();
  if (!call.args.Has("dim")) return AllAxes(rank);
  const bool is_list = std::holds_alternative<Dims>(call.args.Value("dim"));
  Dims axes;
  for (const int64_t dim : is_list ? call.args.List("dim") : Dims{call.args.Int("dim")}) {
    ASSIGN_OR_RETURN(const int axis, Axis(dim, rank));
    if (std::ranges::count(axes, axis) > 0) return Invalid("dim ", axis, " is named twice");
    axes.push_back(axis);
  }
  return rank == 0 ? Dims() : axes;
}

int64_t LineElements(const Shape& shape, const Dims& axes) {
  Dims sizes;
  for (const int64_t axis : axes) sizes.push_back(shape[axis]);
  return sizes.Product();
}

absl::StatusOr<Output> InferReduction(const Call& call) {
  ASSIGN_OR_RETURN(const Dims axes, AxesOf(call));
  Dims dims;
  for (int i = 0; i < call.shape(0).rank(); ++i) {
    if (std::ranges::count(axes, i) == 0) {
      dims.push_back(call.shape(0)[i]);
    } else if (call.args.Bool("keepdim")) {
      dims.push_back(1);
    }
  }
  return Output{Shape(dims), call.input(0).dtype};
}

// For the ops that pick one of a line's elements.
absl::StatusOr<Output> InferSelection(const Call& call) {
  ASSIGN_OR_RETURN(const Dims axes, AxesOf(call));
  if (LineElements(call.shape(0), axes) == 0) {
    return Invalid(call.shape(0), " has no element to pick along dims ", axes);
  }
  return InferReduction(call);
}

absl::StatusOr<Output> InferArgMax(const Call& call) {
  ASSIGN_OR_RETURN(const Output output, InferSelection(call));
  return Output{output.shape, DType::kUint32, Layout::kRowMajor};
}

Lines LinesOf(const ReferenceInputs& in) {
  return {in.values[0], in.call.shape(0), AxesOf(in.call).value()};
}

using Statistic = Estimate (*)(Line, const ReferenceInputs&);

template <Estimate (*kOf)(Line, const Precision&)>
Estimate OnFloats(Line line, const ReferenceInputs& in) {
  return kOf(line, in.precision);
}

Estimate Sum(Line line, const ReferenceInputs& in) {
  const DType dtype = in.call.input(0).dtype;
  if (!IsInteger(dtype)) return SumOf(line, in.precision);
  int64_t sum = 0;
  for (const double x : line) sum += static_cast<int64_t>(x);
  return {static_cast<double>(WrapInteger(dtype, sum))};
}

// NaN if the line holds one.
template <typename Better>
Estimate Extreme(Line line, const ReferenceInputs& /*in*/) {
  double best = line[0];
  for (const double x : line) {
    if (Better()(x, best) || std::isnan(x)) best = x;
  }
  return {best};
}

Estimate VarianceOf(Line line, const Precision& precision) {
  return MeanSquareOf(line, MeanOf(line, precision), std::ssize(line) - 1, precision);
}

Estimate DeviationOf(Line line, const Precision& precision) {
  const Estimate variance = VarianceOf(line, precision);
  if (!std::isfinite(variance.value + variance.radius)) return variance;
  const double low = std::sqrt(std::max(variance.value - variance.radius, 0.0));
  const double high = std::sqrt(variance.value + variance.radius);
  const double value = std::sqrt(variance.value);
  return {value, std::max(high - value, value - low) + ArithmeticRadius(precision, high)};
}

void ArgMaxReference(const ReferenceInputs& in, Expected& expected) {
  const DType dtype = in.call.dtype.value_or(DType::kUint32);
  Lines lines = LinesOf(in);
  std::vector<std::pair<int64_t, double>> ties;  // A line, and a position in it as it is stored.
  for (int64_t i = 0; i < lines.count(); ++i) {
    const Line line = lines.Gather(i);
    const double max = Extreme<std::greater<>>(line, in).value;
    for (int64_t at = std::ssize(line) - 1; at >= 0; --at) {
      if (line[at] != max && !std::isnan(line[at])) continue;
      expected.Exactly(i, static_cast<double>(at));
      ties.emplace_back(i, RoundTo(dtype, static_cast<double>(at)));
    }
  }
  expected.also_accepts = [ties = std::move(ties)](int64_t i, double actual) {
    const auto of_line = std::ranges::equal_range(ties, i, {}, &std::pair<int64_t, double>::first);
    return std::ranges::count(of_line, std::pair(i, actual)) > 0;
  };
}

// So near 1 that the product of a whole line stays in range.
Data FactorsNearOne(const Call& call) {
  const int64_t factors = LineElements(call.shape(0), AxesOf(call).value_or(Dims()));
  const double spread = 64.0 / static_cast<double>(std::max<int64_t>(factors, 128));
  return UniformData(1 - spread, 1 + spread);
}

// `spiked` is given the length of a line, its axes and the rank.
auto SumsAlongDim(Data (*spiked)(int64_t, const Dims&, int), double neutral = 0) {
  return [=](const Call& call) {
    const Dims axes = AxesOf(call).value();
    const int64_t length = LineElements(call.shape(0), axes);
    return Sums{length, 0, axes, neutral, {spiked(length, axes, call.shape(0).rank())}};
  };
}

Data ExactTerms(int64_t /*length*/, const Dims& axes, int rank) {
  return SparseWholeData(axes, rank);
}

Data ExactFactors(int64_t /*length*/, const Dims& axes, int rank) {
  return Spiked(UniformData(1, 1), {-2, -0.5, 0.5, 2}, 16, axes, rank);
}

Data SpikedNoise(int64_t length, const Dims& axes, int rank) {
  return Spiked(UniformData(-1, 1), SpikesAboveNoise(length), 2, axes, rank);
}

// Off centre, so that zeros from the padding still show.
Data SpikedSpread(int64_t length, const Dims& axes, int rank) {
  return Spiked(UniformData(-1, 3), SpikesAboveNoise(length), 2, axes, rank);
}

Dims DrawDims(Draw& draw, int rank) {
  const int64_t kind = draw.Between(0, 99);
  if (kind < 15) return AllAxes(rank);
  if (kind < 30) return {MaybeFromEnd(draw, std::max(rank - 1, 0), rank)};
  if (kind < 65 || rank < 2) return {DrawAxis(draw, rank)};
  Dims dims = kind < 75 ? Dims{rank - 2, rank - 1}
                        : draw.Permutation(rank).Slice(0, static_cast<int>(draw.Between(2, rank)));
  for (int64_t& dim : dims) dim = MaybeFromEnd(draw, dim, rank);
  return dims;
}

void DrawKeepdim(Draw& draw, Call& call) {
  call.args.Set("keepdim", draw.Feature("args.keepdim", [&] { return draw.Percent(50); }));
}

bool DrawArgMax(Draw& draw, Call& call, int64_t /*budget*/) {
  const int rank = call.shape(0).rank();
  call.args.Set("dim", draw.Percent(25) ? kMayBeAbsent : ArgValue(DrawAxis(draw, rank)));
  DrawKeepdim(draw, call);
  return InferArgMax(call).ok();
}

void FillDims(Call& call) {
  if (call.args.Has("dim") && !call.args.List("dim").empty()) return;
  call.args.Set("dim", AllAxes(call.shape(0).rank()));
}

struct Reduction {
  std::string_view name;
  std::string_view summary;
  Statistic statistic;
  InputSpec input;
  // Null for an op that picks one element.
  std::function<Sums(const Call&)> sums;
};

OpSpec ToSpec(const Reduction& op) {
  const auto infer = op.sums ? InferReduction : InferSelection;
  return {.name = op.name,
          .summary = op.summary,
          .inputs = {op.input},
          .args = {{"dim", ArgKind::kAxes, kMayBeAbsent}, {"keepdim", ArgKind::kBool, false}},
          .exact = !op.sums,
          .fill_defaults = FillDims,
          .infer = infer,
          .reference =
              [statistic = op.statistic](const ReferenceInputs& in, Expected& expected) {
                Lines lines = LinesOf(in);
                for (int64_t i = 0; i < lines.count(); ++i) {
                  const Estimate estimate = statistic(lines.Gather(i), in);
                  expected.Near(i, estimate.value, estimate.radius);
                }
              },
          .sums = op.sums,
          .draw =
              [infer](Draw& draw, Call& call, int64_t /*budget*/) {
                call.args.Set("dim", DrawDims(draw, call.shape(0).rank()));
                DrawKeepdim(draw, call);
                return infer(call).ok();
              }};
}

}  // namespace

std::vector<OpSpec> Specs() {
  const InputSpec any = {.name = "x"};
  const InputSpec floats = {.name = "x", .dtypes = DTypes::kFloats};
  const InputSpec factors = {.name = "x", .dtypes = DTypes::kFloats, .data = FactorsNearOne};
  return {
      ToSpec({"sum", "The sum along `dim`", Sum, any, SumsAlongDim(ExactTerms)}),
      ToSpec({"mean", "The mean along `dim`", OnFloats<MeanOf>, floats, SumsAlongDim(SpikedNoise)}),
      ToSpec({"max", "The largest element along `dim`", Extreme<std::greater<>>, any}),
      ToSpec({"min", "The smallest element along `dim`", Extreme<std::less<>>, any}),
      ToSpec({"prod", "The product along `dim`", OnFloats<ProductOf>, factors,
              SumsAlongDim(ExactFactors, 1)}),
      ToSpec({"var", "The variance along `dim`, divided by N - 1", OnFloats<VarianceOf>, floats,
              SumsAlongDim(SpikedSpread)}),
      ToSpec({"std", "The square root of `var`", OnFloats<DeviationOf>, floats,
              SumsAlongDim(SpikedSpread)}),
      {.name = "argmax",
       .summary = "Where a largest element lies along `dim`, or in the flattened tensor",
       .inputs = {any},
       .args = {{"dim", ArgKind::kAxis, kMayBeAbsent}, {"keepdim", ArgKind::kBool, false}},
       .exact = true,
       .fill_defaults =
           [](Call& call) {
             if (!call.args.Has("dim")) call.args.Set("dim", std::monostate());
           },
       .infer = InferArgMax,
       .reference = ArgMaxReference,
       .draw = DrawArgMax},
  };
}

}  // namespace tilefuzz::reduction
