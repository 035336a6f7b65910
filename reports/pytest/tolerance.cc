#include "reports/pytest/tolerance.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_format.h"
#include "core/json.h"
#include "core/number_format.h"
#include "properties/compare.h"
#include "targets/worker_messages.h"

namespace tilefuzz::pytest {
namespace {

constexpr std::string_view kTtnnPrecision[] = {
#include "ttnn_precision.inc"
};

const Precision& TtnnPrecision() {
  static const Precision precision = ReadJson(kTtnnPrecision[0], ReadPrecision).value();
  return precision;
}

// A tensor as TTNN is likely to hold it.
struct Foreseen {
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

// How far from `exact` an element may lie. So that there is one judge of values, it asks Compare:
// on each side, it bisects the exponent of the least distance that is judged wrong.
std::vector<double> Radii(const Expected& expected, const HostTensor& exact,
                          const Tolerance& tolerance) {
  constexpr int kHalvings = 16;  // Of the exponent's range, which leaves 0.3%.
  const size_t count = exact.values.size();
  std::vector<double> radii(count);
  HostTensor probe = exact;
  for (const double side : {-1.0, 1.0}) {
    std::vector<double> wrong_at(count, 0x1p130);
    double step = 0x1p270;
    for (int halving = 0; halving < kHalvings; ++halving) {
      step = std::sqrt(step);
      for (size_t i = 0; i < count; ++i)
        probe.values[i] = exact.values[i] + side * wrong_at[i] / step;
      for (const int64_t i : Compare(expected, probe, tolerance).wrong) wrong_at[i] /= step;
    }
    for (size_t i = 0; i < count; ++i) {
      const double noise = exact.values[i] == 0 ? 0x1p-110 : 0x1p-45 * std::abs(exact.values[i]);
      if (wrong_at[i] > noise) radii[i] = std::max(radii[i], wrong_at[i]);
    }
  }
  return radii;
}

double RoundedUp(double value) {
  if (value <= 0) return 0;
  const double unit = std::pow(10, std::floor(std::log10(value)) - 2);
  return std::strtod(absl::StrFormat("%.2e", std::ceil(value / unit) * unit).c_str(), nullptr);
}

// Of the pairs that cover every bound, about the one that is tightest for the typical element.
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

// A few ill-conditioned rows can make the envelope so wide that it would pass anything.
void AddStrictCheck(std::vector<Bound> bounds, Allowance& allowance) {
  constexpr double kFarTooLoose = 8;
  constexpr size_t kMostPositions = 16;
  std::erase_if(bounds, [&](const Bound& bound) {
    return allowance.closeness.At(bound.magnitude) <= kFarTooLoose * bound.radius;
  });
  if (bounds.empty()) return;
  std::ranges::stable_sort(bounds, {}, &Bound::radius);
  bounds.resize(std::min(bounds.size(), kMostPositions));
  while (bounds.back().radius > kFarTooLoose * bounds.front().radius) bounds.pop_back();
  for (const Bound& bound : bounds) allowance.strict_positions.push_back(bound.position);
  std::ranges::sort(allowance.strict_positions);
  allowance.strict = Envelope(bounds);
}

// What torch will compute lies within `spread` of `tensor`. They differ where a scalar may be taken
// in either of two dtypes.
struct ExactResult {
  HostTensor tensor;
  std::vector<double> spread;
};

ExactResult ComputeExactly(const TracedStep& step, const ReferenceInputs& inputs) {
  const Precision flawless = {.arithmetic = 0, .product = 0, .accumulation = 0};
  Expected expected(inputs.output_shape.elements());
  step.op->reference({inputs.call, inputs.values, flawless, inputs.output_shape}, expected);
  const DType dtype = step.inferred->output.dtype;
  const bool wraps = IsInteger(dtype) && IsInteger(step.inferred->natural_dtype);
  ExactResult exact = {{inputs.output_shape}};
  for (int64_t i = 0; i < expected.size(); ++i) {
    const double middle = (expected.low(i) + expected.high(i)) / 2;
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
Foreseen Foresee(HostTensor exact, std::span<const double> radii, DType dtype) {
  for (size_t i = 0; i < radii.size(); ++i) {
    const double error = std::min(radii[i] / 2, std::abs(exact.values[i]) / 64 + 0x1p-8);
    if (!IsInteger(dtype)) exact.values[i] += i % 2 == 0 ? error : -error;
  }
  Quantize(dtype, exact);
  return {std::move(exact), std::ranges::max(radii) == 0};
}

class Forecast {
 public:
  explicit Forecast(const Case& c) {
    for (const Input& input : c.tensors) {
      held_[input.name] = {MakeTensor(input.spec.shape, input.spec.dtype, input.data)};
    }
  }

  std::optional<Allowance> Allow(const Step& step, const TracedStep& traced) {
    const TensorSpec& output = traced.inferred->output;
    if (output.shape.elements() == 0) held_[step.output] = {{output.shape}};
    if (output.shape.elements() == 0 || !CanJudge(step, traced)) return std::nullopt;
    ReferenceInputs inputs = {traced.call, {}, TtnnPrecision(), output.shape};
    bool inputs_are_exact = true;
    for (const std::string& name : step.inputs) {
      inputs.values.emplace_back(held_[name].tensor.values);
      inputs_are_exact = inputs_are_exact && held_[name].is_exact;
    }
    Expected expected(output.shape.elements());
    traced.op->reference(inputs, expected);
    expected.also_accepts = nullptr;
    const ExactResult exact = ComputeExactly(traced, inputs);
    const Tolerance tolerance = ToleranceFor(traced, output.dtype, TtnnPrecision());
    const std::vector<double> radii = Radii(expected, exact.tensor, tolerance);

    // The test computes from what TTNN really holds, which we only foresee.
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
      Foreseen& foreseen = held_[step.output] = Foresee(exact.tensor, radii, output.dtype);
      foreseen.is_exact = foreseen.is_exact && inputs_are_exact;
    }
    allowance.closeness = Envelope(bounds);
    if (inputs_are_exact) AddStrictCheck(std::move(bounds), allowance);
    return allowance;
  }

 private:
  // Not with inf, NaN or a denormal, nor with an index outside its table.
  bool CanJudge(const Step& step, const TracedStep& traced) {
    for (const std::string& name : step.inputs) {
      if (name.empty()) continue;
      if (!held_.contains(name) || std::ranges::any_of(held_[name].tensor.values, IsSpecial)) {
        return false;
      }
    }
    const InputSpec& role = traced.op->input(0);
    if (!role.needs_its_data) return true;
    const Data range = role.data(traced.call);
    return std::ranges::all_of(held_[step.inputs[0]].tensor.values,
                               [&](double i) { return range.low <= i && i < range.high; });
  }

  std::map<std::string, Foreseen> held_;
};

}  // namespace

std::vector<std::optional<Allowance>> Allowances(const Case& c, std::span<const TracedStep> steps) {
  Forecast forecast(c);
  std::vector<std::optional<Allowance>> allowances;
  allowances.reserve(steps.size());
  for (size_t i = 0; i < steps.size(); ++i)
    allowances.push_back(forecast.Allow(c.steps[i], steps[i]));
  return allowances;
}

}  // namespace tilefuzz::pytest
