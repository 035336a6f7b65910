#include "reports/export/pytest_tolerance.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_format.h"
#include "core/tensor/number_format.h"
#include "core/tensor/precision_json.h"
#include "properties/compare/compare.h"
#include "properties/compare/expectation.h"

namespace tilefuzz::python {
namespace {

// A tensor as TTNN is likely to hold it.
struct Predicted {
  HostTensor tensor;
  bool is_exact = true;
};

struct Bound {
  int64_t position;
  double magnitude;
  double radius;
};

bool InRange(DType dtype, double value) {
  if (!IsInteger(dtype)) return std::abs(value) < 0x1p127;
  return static_cast<double>(LowestInteger(dtype)) <= value &&
         value <= static_cast<double>(HighestInteger(dtype));
}

// How far from `exact` each element may lie, on the wider side. Infinite if it is not checked.
std::vector<double> Radii(const Expected& expected, const HostTensor& exact,
                          const Tolerance& tolerance) {
  const std::vector<Interval> allowed = AllowedValues(expected, exact.shape, tolerance);
  std::vector<double> radii(allowed.size());
  for (size_t i = 0; i < radii.size(); ++i) {
    const double value = exact.values[i];
    const double radius = std::max(allowed[i].high - value, value - allowed[i].low);
    // What is allowed for flushing a denormal matters only to a result that is about as small.
    const bool is_tiny = value != 0 && std::abs(value) < 0x1p-80;
    // torch adds in another order, so its float64 result differs from ours in the last bits.
    if (radius > 0x1p-110 || is_tiny) radii[i] = radius * (1 + 0x1p-20);
  }
  return radii;
}

double RoundedUp(double value) {
  if (value <= 0) return 0;
  const double unit = std::pow(10, std::floor(std::log10(value)) - 2);
  return std::strtod(absl::StrFormat("%.2e", std::ceil(value / unit) * unit).c_str(), nullptr);
}

// Of the (rtol, atol) pairs that cover every bound, roughly the tightest for a typical element.
Closeness Envelope(std::span<const Bound> bounds) {
  std::vector<double> ratios = {0};
  for (const Bound& bound : bounds) {
    if (bound.radius < bound.magnitude / 2) ratios.push_back(bound.radius / bound.magnitude);
  }
  std::ranges::sort(ratios);
  constexpr size_t kTries = 8;
  Closeness best;
  double least_cost = 0;
  for (size_t k = kTries + 1; k-- > 0;) {
    Closeness tried = {.relative = RoundedUp(ratios[k * (ratios.size() - 1) / kTries])};
    for (const Bound& bound : bounds) {
      tried.absolute = std::max(tried.absolute, bound.radius - tried.relative * bound.magnitude);
    }
    tried.absolute = RoundedUp(tried.absolute);
    double cost = 0;
    for (const Bound& bound : bounds) {
      cost += std::log(tried.At(bound.magnitude) + kSmallestNormal);
    }
    if (k == kTries || cost < least_cost) std::tie(best, least_cost) = std::tie(tried, cost);
  }
  return best;
}

// The envelope can be far wider than most intervals, for example next to an ill-conditioned row.
std::optional<ElementLimits> LimitsOfEach(std::span<const Bound> bounds, const Closeness& envelope,
                                          const TensorSpec& output) {
  const auto is_covered = [&](const Bound& bound) {
    const bool is_exact = bound.radius == 0 || IsInteger(output.dtype);
    const double step = is_exact ? 0 : StepAt(RowMajorDType(output.dtype), bound.magnitude);
    return envelope.At(bound.magnitude) <= 1.1 * bound.radius + step;
  };
  if (std::ranges::all_of(bounds, is_covered)) return std::nullopt;
  const int64_t elements = output.shape.elements();
  ElementLimits limits = {.largest = RoundedUp(std::ranges::max(bounds, {}, &Bound::radius).radius),
                          .stride = CeilDiv(elements, ElementLimits::kMaxCodes)};
  limits.codes.resize(CeilDiv(elements, limits.stride), ElementLimits::kNoLimit);
  for (const Bound& bound : bounds) {
    if (bound.position % limits.stride != 0) continue;
    const double halvings = std::log2(limits.largest / bound.radius);
    limits.codes[bound.position / limits.stride] =
        bound.radius == 0
            ? ElementLimits::kExact
            : static_cast<uint8_t>(std::min(8 * halvings, ElementLimits::kExact - 1.0));
  }
  return limits;
}

// What torch will compute lies within `spread` of `tensor`. They differ where a scalar may be taken
// in either of two dtypes.
struct ExactResult {
  HostTensor tensor;
  std::vector<double> spread;
};

ExactResult ExactResultOf(const TracedStep& step, const Expected& expected) {
  const DType dtype = step.inferred->output.dtype;
  const bool wraps = IsInteger(dtype) && IsInteger(step.inferred->natural_dtype);
  ExactResult exact = {{step.inferred->output.shape}};
  for (int64_t i = 0; i < expected.size(); ++i) {
    const double middle = expected.undetermined(i) ? 0 : (expected.low(i) + expected.high(i)) / 2;
    exact.tensor.values.push_back(wraps              ? RoundTo(dtype, middle)
                                  : IsInteger(dtype) ? std::trunc(middle)
                                                     : middle);
    const double spread = expected.high(i) - middle;
    exact.spread.push_back(spread > 0x1p-110 ? spread : 0);
  }
  return exact;
}

void AddPosition(Pairs& ranges, int64_t i) {
  if (ranges.empty() || ranges.back()[1] != i) ranges.push_back({i, i});
  ranges.back()[1] = i + 1;
}

// Later steps must not count on whole numbers where this one may be a little off.
Predicted Predict(HostTensor exact, std::span<const double> radii, DType dtype) {
  for (size_t i = 0; i < radii.size(); ++i) {
    const double error = std::min(radii[i] / 2, std::abs(exact.values[i]) / 64 + 0x1p-8);
    if (!IsInteger(dtype)) exact.values[i] += i % 2 == 0 ? error : -error;
  }
  Quantize(dtype, exact);
  return {std::move(exact), std::ranges::max(radii) == 0};
}

class Predictor {
 public:
  explicit Predictor(const Case& c) {
    for (const Input& input : c.tensors) {
      held_[input.name] = {MakeTensor(input.spec.shape, input.spec.dtype, input.data)};
    }
  }

  absl::Status AddStep(const StepView& view, std::map<std::string, Allowance>& allowances) {
    const Step& step = view.c.steps[view.index];
    const TracedStep& traced = view.traced;
    bool has_elements = false;
    for (size_t i = 0; i < step.output_count(); ++i) {
      const Shape& shape = traced.inferred->at(i).output.shape;
      has_elements = has_elements || shape.elements() > 0;
      if (shape.elements() == 0) held_[step.OutputAt(i)] = {{shape}};
    }
    if (!has_elements || !CanCheck(step, traced)) return absl::OkStatus();
    const Precision precision = PrecisionOfStep(TtnnPrecision(), view);
    ReferenceInputs inputs = {traced.call, {}, precision, traced.inferred->output.shape};
    bool inputs_are_exact = true;
    for (const std::string& name : step.inputs) {
      inputs.values.emplace_back(held_[name].tensor.values);
      inputs_are_exact = inputs_are_exact && held_[name].is_exact;
    }
    ASSIGN_OR_RETURN(const std::vector<Expected> expected, ExpectedOutputs(*traced.op, inputs));
    ASSIGN_OR_RETURN(const std::vector<Expected> exact, ExactOutputs(*traced.op, inputs));
    for (size_t i = 0; i < step.output_count(); ++i) {
      const TracedStep one = traced.WithOutput(i);
      std::optional<Allowance> allowance = Allow(step.OutputAt(i), one, precision, expected[i],
                                                 ExactResultOf(one, exact[i]), inputs_are_exact);
      if (allowance) allowances[step.OutputAt(i)] = *std::move(allowance);
    }
    return absl::OkStatus();
  }

 private:
  std::optional<Allowance> Allow(const std::string& name, const TracedStep& traced,
                                 const Precision& precision, const Expected& expected,
                                 const ExactResult& exact, bool inputs_are_exact) {
    const TensorSpec& output = traced.inferred->output;
    const Tolerance tolerance = ToleranceFor(traced, output.dtype, precision);
    const std::vector<double> radii = Radii(expected, exact.tensor, tolerance);

    // The test computes from what TTNN really holds, which we can only predict.
    const double margin = inputs_are_exact ? 1 : 2;
    Allowance allowance;
    std::vector<Bound> bounds;
    for (int64_t i = 0; i < expected.size(); ++i) {
      const double value = exact.tensor.values[i];
      const bool is_ambiguous =
          exact.spread[i] > (tolerance.from_integers ? 0 : std::abs(value) / 4);
      if (!InRange(output.dtype, value)) {
        allowance.some_out_of_range = true;
      } else if (radii[i] > kLargestFloat || is_ambiguous) {
        AddPosition(allowance.undetermined, i);
      } else {
        const double radius = IsInteger(output.dtype) ? std::floor(radii[i]) : radii[i];
        bounds.push_back({i, std::abs(value), margin * (radius + exact.spread[i])});
      }
    }
    if (bounds.empty()) return std::nullopt;
    if (std::ssize(bounds) == expected.size()) {
      Predicted& predicted = held_[name] = Predict(exact.tensor, radii, output.dtype);
      predicted.is_exact = predicted.is_exact && inputs_are_exact;
    }
    allowance.closeness = Envelope(bounds);
    if (inputs_are_exact) allowance.limits = LimitsOfEach(bounds, allowance.closeness, output);
    return allowance;
  }

  // False if there is no reference, an input cannot be predicted, or an index is outside its table.
  bool CanCheck(const Step& step, const TracedStep& traced) {
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const std::string& name = step.inputs[i];
      if (name.empty()) continue;
      if (!held_.contains(name) ||
          !IndicesAreInside(*traced.op, traced.call, i, held_[name].tensor.values))
        return false;
    }
    return HasReference(*traced.op);
  }

  std::map<std::string, Predicted> held_;
};

}  // namespace

absl::StatusOr<std::map<std::string, Allowance>> Allowances(const Case& c,
                                                            std::span<const TracedStep> steps) {
  Predictor predictor(c);
  std::map<std::string, Allowance> allowances;
  for (size_t i = 0; i < steps.size(); ++i)
    RETURN_IF_ERROR(predictor.AddStep({c, i, steps[i]}, allowances));
  return allowances;
}

}  // namespace tilefuzz::python
