#include "properties/compare/expectation.h"

#include <algorithm>
#include <cmath>

#include "features/conditions.h"

namespace tilefuzz {
namespace {

Expected Reference(const OpSpec& op, const ReferenceInputs& inputs) {
  Expected expected(inputs.output_shape.elements());
  op.reference(inputs, expected);
  return expected;
}

Expected WithSpecialsAs(double stand_in, const OpSpec& op, ReferenceInputs inputs) {
  std::vector<std::vector<double>> copies;
  copies.reserve(inputs.values.size());
  for (std::span<const double>& values : inputs.values) {
    std::ranges::replace_if(copies.emplace_back(values.begin(), values.end()), IsSpecial, stand_in);
    values = copies.back();
  }
  return Reference(op, inputs);
}

}  // namespace

absl::Status CheckOverrides(const Precision& precision) {
  for (size_t i = 0; i < precision.overrides.size(); ++i) {
    const Precision::Override& row = precision.overrides[i];
    const std::string place = Cat("precision.overrides[", i, "]");
    for (const std::string& op : row.ops) {
      if (FindOp(op) == nullptr) return Within(place + ".ops", Invalid(NotOneOf(op, OpNames())));
    }
    if (row.when.empty()) continue;
    RETURN_IF_ERROR(Within(place + ".when", ParseCondition(row.when).status()));
  }
  return absl::OkStatus();
}

Precision PrecisionOfStep(const Precision& precision, const StepView& step) {
  const std::string_view op = step.traced.op->name;
  Precision own = precision;
  for (const Precision::Override& row : std::exchange(own.overrides, {})) {
    if (std::ranges::find(row.ops, op) == row.ops.end()) continue;
    if (!row.when.empty() && !Holds(ParseCondition(row.when).value(), step)) continue;
    own.arithmetic = row.arithmetic.value_or(own.arithmetic);
    own.product = row.product.value_or(own.product);
    own.accumulation = row.accumulation.value_or(own.accumulation);
    own.float32_movement = row.float32_movement.value_or(own.float32_movement);
    own.output_steps = row.output_steps.value_or(own.output_steps);
    own.terms_per_rounding = row.terms_per_rounding.value_or(own.terms_per_rounding);
    if (row.approximation) own.approximations[std::string(op)] = *row.approximation;
  }
  return own;
}

bool IsSpecial(double value) {
  const double magnitude = std::abs(value);
  return !(magnitude < 0x1p126) || (magnitude != 0 && magnitude < kSmallestNormal);
}

Expected ExpectedOutput(const OpSpec& op, const ReferenceInputs& inputs) {
  const auto has_special = [](auto values) { return std::ranges::any_of(values, IsSpecial); };
  if (inputs.precision.special_values || std::ranges::none_of(inputs.values, has_special)) {
    return Reference(op, inputs);
  }
  // An element depends on the special inputs if it changes with what stands in for them. NaN shows
  // that for arithmetic, and the others for comparing and selecting.
  Expected expected = WithSpecialsAs(0, op, inputs);
  for (const double stand_in : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    const Expected other = WithSpecialsAs(stand_in, op, inputs);
    for (int64_t i = 0; i < expected.size(); ++i) {
      const bool is_same = other.low(i) == expected.low(i) && other.high(i) == expected.high(i);
      if (!is_same) expected.Undetermined(i);
    }
  }
  return expected;
}

Expected ExactOutput(const OpSpec& op, const ReferenceInputs& inputs) {
  const Precision flawless = {.arithmetic = 0, .product = 0, .accumulation = 0};
  return Reference(op, {inputs.call, inputs.values, flawless, inputs.output_shape});
}

}  // namespace tilefuzz
