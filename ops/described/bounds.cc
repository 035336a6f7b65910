#include "ops/described/bounds.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>

#include "ops/described/calls.h"
#include "ops/described/index_check.h"
#include "ops/described/signature.h"
#include "ops/spec/call.h"
#include "ops/spec/sum_bound.h"

namespace tilefuzz::described {
namespace {

// How many float operations a smooth op is taken to make, on its inputs and on its result.
constexpr int kOperationsOnInputs = 2;
constexpr int kOperationsOnResult = 4;
// Formulas such as exp(x) - 1 cancel terms of about 1, which leaves this much however small the
// result is.
constexpr double kCancellation = 0x1p-20;
// Random movements show less than the worst one does.
constexpr int kRandomMovements = 4;
constexpr double kShareOfWorstMovement = 0.25;
// Beyond these a square leaves the range of float32.
constexpr double kLargestOrdinary = 0x1p60;
constexpr double kSmallestOrdinary = 0x1p-60;
constexpr int64_t kMostZerosToTry = 1 << 22;

bool IsExtreme(double x) {
  return !(std::abs(x) < kLargestOrdinary) || (x != 0 && std::abs(x) < kSmallestOrdinary);
}

// An error model holds for the data of its description, which an earlier step may leave. A rounding
// to a block float may too, by this much.
bool IsOutside(const std::optional<Data>& data, double x) {
  constexpr double kSlack = 0.25;
  return data && (x < data->low - kSlack * std::abs(data->low) ||
                  x > data->high + kSlack * std::abs(data->high));
}

// From -1 to 1.
double Noise(uint64_t position, uint64_t stream) {
  uint64_t bits = (position + (stream << 40) + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U;
  return static_cast<double>((bits ^ bits >> 29) >> 11) * 0x1p-52 - 1;
}

// The inputs as they are, and changed copies of them, for one run of the reference.
class Variants {
 public:
  explicit Variants(const InputValues& values) : all_({values}) {}

  // `change(input, position, value)` is applied to the listed inputs. Returns the variant's index.
  template <typename Change>
  size_t Add(std::span<const size_t> inputs, Change change) {
    InputValues variant = all_[0];
    for (const size_t input : inputs) {
      HostValues& copy = copies_.emplace_back(variant[input].size());
      for (size_t i = 0; i < copy.size(); ++i) copy[i] = change(input, i, variant[input][i]);
      variant[input] = copy;
    }
    all_.push_back(std::move(variant));
    return all_.size() - 1;
  }

  std::span<const InputValues> all() const { return all_; }

 private:
  std::vector<InputValues> all_;
  std::deque<HostValues> copies_;
};

// The intervals of one output. It first asks for its variants, and then reads their results.
class OutputBound {
 public:
  OutputBound(const Op& op, size_t output, const ReferenceInputs& in, Variants& variants)
      : op_(op), output_(output), model_(op.text.outputs[output].error), in_(in) {
    if (model_.smooth) AskForMovedInputs(variants);
    if (model_.sum) AskForMagnitudes(variants);
    if (model_.exact()) return;
    const std::vector<size_t> floats = FloatInputs({});
    const auto is_extreme = [&](size_t input, double x) {
      return IsExtreme(x) || IsOutside(op.text.inputs[op.RoleOf(input)].data, x);
    };
    const auto has_extreme = [&](size_t input) {
      return std::ranges::any_of(in.values[input], std::bind_front(is_extreme, input));
    };
    if (std::ranges::none_of(floats, has_extreme)) return;
    for (const double stand_in : {std::nan(""), 1.0}) {
      without_extremes_.push_back(variants.Add(floats, [&](size_t input, size_t, double x) {
        return is_extreme(input, x) ? stand_in : x;
      }));
    }
  }

  Expected Build(const std::vector<OutputValues>& results) {
    results_ = &results;
    const HostValues& exact = Result(0);
    Expected expected(std::ssize(exact));
    if (model_.sum) PrepareSum();
    for (int64_t i = 0; i < expected.size(); ++i) {
      const auto is_changed = [&](size_t variant) { return Result(variant)[i] != exact[i]; };
      if (model_.unchecked || std::ranges::any_of(without_extremes_, is_changed)) {
        expected.Undetermined(i);
      } else if (model_.exact()) {
        expected.Exactly(i, exact[i]);
      } else {
        SetInterval(i, exact[i], expected);
      }
    }
    return expected;
  }

 private:
  const HostValues& Result(size_t variant) const { return (*results_)[variant][output_].values; }

  // Those of the call that have one of the names, or all if there are no names.
  std::vector<size_t> FloatInputs(const std::vector<std::string>& names) const {
    std::vector<size_t> inputs;
    for (size_t i = 0; i < in_.call.inputs.size(); ++i) {
      const std::string& name = op_.text.inputs[op_.RoleOf(i)].name;
      if (in_.call.Has(i) && !IsInteger(in_.call.input(i).dtype) &&
          (names.empty() || std::ranges::count(names, name) > 0)) {
        inputs.push_back(i);
      }
    }
    return inputs;
  }

  bool IsElementwise() const {
    const auto is_like_output = [&](const TensorDescription& input) {
      return input.count.empty() &&
             std::ranges::equal(input.dims, op_.text.outputs[output_].dims, {},
                                &DimDescription::size, &DimDescription::size) &&
             input.dims.size() == 1 && input.dims[0].is_group;
    };
    return std::ranges::all_of(op_.text.inputs, is_like_output);
  }

  // Each is moved by what the target may lose of it. An elementwise op tries every corner. In any
  // other op, sums that the description does not name may run along any dim.
  void AskForMovedInputs(Variants& variants) {
    const Precision& precision = in_.precision;
    if (precision.arithmetic == 0) return;
    const std::vector<size_t> inputs = FloatInputs(model_.smooth.value().inputs);
    double loss = kOperationsOnInputs * precision.arithmetic + precision.float32_movement;
    if (IsElementwise() && inputs.size() <= 3) {
      for (size_t corner = 0; corner < size_t{1} << inputs.size(); ++corner) {
        moved_.push_back(variants.Add(inputs, [&](size_t input, size_t, double x) {
          const auto bit = std::ranges::find(inputs, input) - inputs.begin();
          return x * ((corner >> bit & 1U) != 0 ? 1 + loss : 1 - loss);
        }));
      }
      return;
    }
    double longest = 1;
    for (const size_t input : inputs) {
      for (const int64_t size : in_.call.shape(input).dims())
        longest = std::max(longest, static_cast<double>(size));
    }
    constexpr double kFloat32Rounding = 0x1p-23;
    hidden_sums_ = longest * kFloat32Rounding;
    loss = std::max(loss, kFloat32Rounding * std::max(8.0, std::sqrt(longest)));
    share_of_worst_ = kShareOfWorstMovement;
    for (uint64_t stream = 0; stream < kRandomMovements; ++stream) {
      moved_.push_back(variants.Add(inputs, [&](size_t input, size_t i, double x) {
        return x * (1 + loss * Noise(i, stream + kRandomMovements * input));
      }));
    }
  }

  // With nothing but a Sum, the other inputs can only be weights, which may be negative too.
  void AskForMagnitudes(Variants& variants) {
    summed_ = FloatInputs(model_.sum.value().inputs);
    const std::vector<size_t> factors = model_.smooth ? summed_ : FloatInputs({});
    const auto magnitude = [](size_t, size_t, double x) { return std::abs(x); };
    magnitudes_ = {variants.Add(summed_, magnitude)};
    if (factors != summed_) magnitudes_.push_back(variants.Add(factors, magnitude));
    if (in_.precision.terms_per_rounding > 0)
      squares_ = variants.Add(factors, [](size_t, size_t, double x) { return x * x; });
  }

  // Whole results from whole inputs, whatever their signs, are taken for sums that nothing scales.
  void PrepareSum() {
    const std::vector<size_t> floats = FloatInputs({});
    const auto has_whole_inputs = [&](size_t input) { return AllWhole(in_.values[input]); };
    const auto has_whole_results = [&](size_t variant) { return AllWhole(Result(variant)); };
    double largest_term = SumBound::kNotWhole;
    if (!model_.smooth && std::ranges::all_of(floats, has_whole_inputs) && has_whole_results(0) &&
        std::ranges::all_of(magnitudes_, has_whole_results)) {
      largest_term = 1;
      for (const size_t input : floats) {
        double largest = 1;
        for (const double x : in_.values[input]) largest = std::max(largest, std::abs(x));
        largest_term *= largest;
      }
    }
    const int64_t terms =
        VariablesOf(op_, in_.call).Whole(op_.outputs[output_].terms.value()).value_or(1);
    sum_.emplace(in_.precision, std::max<int64_t>(terms, 1),
                 floats.size() > 1 ? SumBound::Terms::kProducts : SumBound::Terms::kValues,
                 largest_term);
  }

  // The running sum cannot be seen from outside. It strays from a straight line to the result by
  // about the root of the squares.
  double SumRadius(int64_t i, double value) const {
    SumSizes sizes = {.magnitudes = std::abs(value)};
    for (const size_t variant : magnitudes_) {
      const double magnitudes = std::abs(Result(variant)[i]);
      if (!std::isfinite(magnitudes)) return HUGE_VAL;
      sizes.magnitudes = std::max(sizes.magnitudes, magnitudes);
    }
    const double most_squares = sizes.magnitudes * sizes.magnitudes;
    sizes.squares =
        squares_ ? std::fmin(std::abs(Result(*squares_)[i]), most_squares) : most_squares;
    sizes.peak = std::min(sizes.magnitudes, std::abs(value) + 2 * std::sqrt(sizes.squares));
    const double radius = sum_.value().Radius(sizes);
    return radius + ArithmeticRadius(in_.precision, radius == 0 ? value : sizes.magnitudes, 2);
  }

  void SetInterval(int64_t i, double value, Expected& expected) const {
    double below = 0;
    double above = 0;
    for (const size_t variant : moved_) {
      const double moved = Result(variant)[i];
      // At the end of the op's domain, or at a pole.
      if (!std::isfinite(value) && moved != value && !(std::isnan(value) && std::isnan(moved)))
        return expected.Undetermined(i);
      below = std::fmax(below, value - moved);
      above = std::fmax(above, moved - value);
    }
    if (!std::isfinite(value)) return expected.Exactly(i, value);
    if (share_of_worst_ < 1) below = above = std::max(below, above) / share_of_worst_;
    double radius = model_.sum ? SumRadius(i, value) : 0;
    if (model_.smooth && in_.precision.arithmetic > 0) {
      const Precision::Approximation& own = model_.smooth->allowance;
      // At a jump, the result that gets rounded may be that of the other side.
      const double size = std::max(std::abs(value - below), std::abs(value + above));
      radius += ArithmeticRadius(in_.precision, size, kOperationsOnResult) + kCancellation +
                (own.relative + of_target_.relative + hidden_sums_) * size + own.absolute +
                of_target_.absolute;
    }
    if (!std::isfinite(below + above + radius)) return expected.Undetermined(i);
    expected.Between(i, value - below - radius, value + above + radius);
  }

  const Op& op_;
  size_t output_;
  const ErrorModel& model_;
  const ReferenceInputs& in_;
  Precision::Approximation of_target_ = ApproximationOf(in_.precision, kSmoothOps);
  const std::vector<OutputValues>* results_ = nullptr;

  std::vector<size_t> summed_;  // Inputs.
  // Variants.
  std::vector<size_t> moved_;
  std::vector<size_t> magnitudes_;
  std::optional<size_t> squares_;
  std::vector<size_t> without_extremes_;

  double share_of_worst_ = 1;
  double hidden_sums_ = 0;
  std::optional<SumBound> sum_;
};

absl::Status CheckShapes(const Op& op, const Output& inferred, const OutputValues& outputs) {
  const std::string subject = Cat("the reference of ", op.text.name, " returns ");
  if (outputs.size() != op.outputs.size()) {
    return absl::InternalError(
        Cat(subject, outputs.size(), " outputs, and its signature has ", op.outputs.size()));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Shape& shape = (i == 0 ? inferred : inferred.later[i - 1]).shape;
    if (outputs[i].shape == shape) continue;
    return absl::InternalError(Cat(subject, outputs[i].shape, ", and its signature gives ", shape,
                                   " for ", ToString(op.text.outputs[i])));
  }
  return absl::OkStatus();
}

}  // namespace

bool HasErrorModel(const Op& op, std::string_view name) {
  return std::ranges::any_of(op.text.outputs, [&](const TensorDescription& output) {
    return (name == kSmoothOps && output.error.smooth) || (name == kSumOps && output.error.sum);
  });
}

absl::StatusOr<std::vector<OutputValues>> RunReference(const Op& op, const Call& call,
                                                       std::span<const InputValues> inputs,
                                                       Floats floats) {
  if (!op.code) return MissingCode(op, "reference");
  ASSIGN_OR_RETURN(const Output inferred, InferCall(op, call));
  ASSIGN_OR_RETURN(std::vector<OutputValues> results, op.code->evaluate(call, inputs, floats));
  for (const OutputValues& outputs : results) RETURN_IF_ERROR(CheckShapes(op, inferred, outputs));
  return results;
}

absl::StatusOr<std::vector<Expected>> ExpectedOutputs(const Op& op, const ReferenceInputs& in) {
  Variants variants(in.values);
  std::vector<OutputBound> bounds;
  bounds.reserve(op.outputs.size());
  for (size_t i = 0; i < op.outputs.size(); ++i) bounds.emplace_back(op, i, in, variants);
  ASSIGN_OR_RETURN(const std::vector<OutputValues> results,
                   RunReference(op, in.call, variants.all(), Floats::kFloat64));
  std::vector<Expected> all;
  for (size_t i = 0; i < bounds.size(); ++i) {
    Expected& expected = all.emplace_back(bounds[i].Build(results));
    if (!op.text.outputs[i].error.index_into) continue;
    ASSIGN_OR_RETURN(expected.find_wrong, IndexCheck(op, i, in, results[0]));
  }
  return all;
}

bool ReferenceRefuses(const Op& op, const Call& call) {
  if (!op.code || !op.text.has_reference) return false;
  int64_t most = 0;
  for (const auto& input : call.inputs) most = std::max(most, input ? input->shape.elements() : 0);
  if (most > kMostZerosToTry) return false;
  const std::vector<double> zeros(most);
  InputValues values;
  for (const auto& input : call.inputs)
    values.push_back(std::span(zeros).first(input ? input->shape.elements() : 0));
  return absl::IsAborted(op.code->evaluate(call, {&values, 1}, Floats::kFloat64).status());
}

Sums SumsOfCall(const Op& op, const Call& call, std::vector<Data> default_data) {
  const auto has_sum = [](const ParsedOutput& output) { return output.terms.has_value(); };
  const size_t output = std::ranges::find_if(op.outputs, has_sum) - op.outputs.begin();
  const Expression& terms = op.outputs[output].terms.value();
  const std::vector<std::string>& summed = op.text.outputs[output].error.sum.value().inputs;
  const Assignment values = VariablesOf(op, call);
  Sums sums = {.length = values.Whole(terms).value_or(1),
               .input = op.FindInput(summed[0]).value(),
               .spiked = std::move(default_data)};

  const Pattern& pattern = op.inputs[sums.input].pattern;
  const int rank = call.shape(sums.input).rank();
  const Dims counts = DimsPerEntry(pattern, rank, values).value();
  const std::vector<size_t> counted = op.variables->UsedBy(terms);
  for (int64_t entry = 0, axis = 0; entry < counts.size(); axis += counts[entry++]) {
    const PatternDim& dim = pattern[entry];
    if (!dim.is_group() && std::ranges::find_first_of(dim.uses, counted) != dim.uses.end())
      sums.axes.push_back(axis);
  }
  for (size_t i = 0; i < sums.spiked.size(); ++i) {
    const TensorDescription& input = op.text.inputs[op.RoleOf(i)];
    if (input.data || !call.Has(i) || IsInteger(call.input(i).dtype)) continue;
    if (i == sums.input) {
      sums.spiked[i] = SparseWholeData(sums.axes, rank);
    } else if (std::ranges::count(summed, input.name) > 0) {
      sums.spiked[i] = DenseWholeData();
    }
  }
  return sums;
}

}  // namespace tilefuzz::described
