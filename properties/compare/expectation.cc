#include "properties/compare/expectation.h"

#include <algorithm>
#include <cmath>

#include "features/configs.h"
#include "ops/described/bounds.h"

namespace tilefuzz {
namespace {

absl::StatusOr<std::vector<Expected>> Reference(const OpSpec& op, const ReferenceInputs& inputs) {
  if (!op.reference) return described::ExpectedOutputs(*op.description, inputs);
  std::vector<Expected> expected;
  op.reference(inputs,
               expected.emplace_back(inputs.piece.value_or(inputs.output_shape.elements())));
  return expected;
}

absl::StatusOr<std::vector<Expected>> WithSpecialsAs(double stand_in, const OpSpec& op,
                                                     ReferenceInputs inputs) {
  std::vector<std::vector<double>> copies;
  copies.reserve(inputs.values.size());
  for (std::span<const double>& values : inputs.values) {
    std::ranges::replace_if(copies.emplace_back(values.begin(), values.end()), IsSpecial, stand_in);
    values = copies.back();
  }
  return Reference(op, inputs);
}

// The name under which the row applies to the op: its own, or that of one of its error models.
const std::string* NameThatApplies(const Precision::Override& row, const OpSpec& op) {
  const auto found = std::ranges::find_if(row.ops, [&](const std::string& name) {
    return name == op.name || (op.description && described::HasErrorModel(*op.description, name));
  });
  return found == row.ops.end() ? nullptr : &*found;
}

bool HoldsFor(const Precision::Override& row, const StepView& step) {
  if (row.when.empty()) return true;
  const Expression* when = FindCondition(row.when);
  return when != nullptr && Holds(*when, step);
}

// `choose` is given the figure so far and that of the row.
void TakeFigures(const Precision::Override& row, Precision& own, const auto& choose) {
  const auto take = [&](auto& figure, const auto& given) {
    if (given) figure = choose(figure, *given);
  };
  take(own.arithmetic, row.arithmetic);
  take(own.product, row.product);
  take(own.accumulation, row.accumulation);
  take(own.float32_movement, row.float32_movement);
  take(own.output_steps, row.output_steps);
  own.terms_per_rounding = row.terms_per_rounding.value_or(own.terms_per_rounding);
}

}  // namespace

absl::Status CheckOverrides(const Precision& precision) {
  for (size_t i = 0; i < precision.overrides.size(); ++i) {
    const Precision::Override& row = precision.overrides[i];
    const std::string place = Cat("precision.overrides[", i, "]");
    for (const std::string& op : row.ops) {
      if (FindOp(op) == nullptr && op != described::kSmoothOps && op != described::kSumOps)
        return Within(place + ".ops", Invalid(NoSuchOp(op)));
    }
    if (row.when.empty()) continue;
    RETURN_IF_ERROR(Within(place + ".when", ParseCondition(row.when).status()));
  }
  return absl::OkStatus();
}

Precision PrecisionOfStep(const Precision& precision, const StepView& step) {
  const OpSpec& op = *step.traced.op;
  Precision own = precision;
  for (const Precision::Override& row : std::exchange(own.overrides, {})) {
    const std::string* name = NameThatApplies(row, op);
    if (name == nullptr || !HoldsFor(row, step)) continue;
    TakeFigures(row, own, [](auto /*earlier*/, auto given) { return given; });
    // Under a model's name, it is only for the outputs that have that model.
    if (row.approximation)
      own.approximations[op.reference ? std::string(op.name) : *name] = *row.approximation;
  }
  for (const described::Config* config : ConfigsOf(op, step.traced.call.args)) {
    for (const Precision::Override& row : config->text.precision) {
      if (!HoldsFor(row, step)) continue;
      TakeFigures(row, own, [](auto earlier, auto given) { return std::max(earlier, given); });
      if (!row.approximation) continue;
      Precision::Approximation& slack = own.approximations[std::string(op.name)];
      slack = {std::max(slack.relative, row.approximation->relative),
               std::max(slack.absolute, row.approximation->absolute)};
    }
  }
  return own;
}

bool IsSpecial(double value) {
  const double magnitude = std::abs(value);
  return !(magnitude < 0x1p126) || (magnitude != 0 && magnitude < kSmallestNormal);
}

bool HasReference(const OpSpec& op) { return op.reference || op.description->text.has_reference; }

absl::StatusOr<std::vector<Expected>> ExpectedOutputs(const OpSpec& op,
                                                      const ReferenceInputs& inputs) {
  const auto has_special = [](auto values) { return std::ranges::any_of(values, IsSpecial); };
  if (inputs.precision.special_values || std::ranges::none_of(inputs.values, has_special)) {
    return Reference(op, inputs);
  }
  // An element depends on the special inputs if it changes with what stands in for them. NaN shows
  // that for arithmetic, and the others for comparing and selecting.
  ASSIGN_OR_RETURN(std::vector<Expected> all, WithSpecialsAs(0, op, inputs));
  for (const double stand_in : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    ASSIGN_OR_RETURN(const std::vector<Expected> others, WithSpecialsAs(stand_in, op, inputs));
    for (size_t output = 0; output < all.size(); ++output) {
      Expected& expected = all[output];
      const Expected& other = others[output];
      for (int64_t i = 0; i < expected.size(); ++i) {
        const bool is_same = other.low(i) == expected.low(i) && other.high(i) == expected.high(i);
        if (!is_same) expected.Undetermined(i);
      }
    }
  }
  return all;
}

absl::StatusOr<std::vector<Expected>> ExactOutputs(const OpSpec& op,
                                                   const ReferenceInputs& inputs) {
  const Precision flawless = {.arithmetic = 0, .product = 0, .accumulation = 0};
  return Reference(op, {inputs.call, inputs.values, flawless, inputs.output_shape});
}

}  // namespace tilefuzz
