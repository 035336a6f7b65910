#include "reports/export/pytest_second_run.h"

#include "ops/described/op.h"
#include "properties/agreement.h"
#include "properties/compare/expectation.h"
#include "reports/export/pytest_values.h"

namespace tilefuzz::python {
namespace {

double OtherFill(double fill, DType dtype) { return fill != 0 ? 0 : IsInteger(dtype) ? 101 : 1000; }

// Changes the case, and returns the lines that come before its calls.
Lines ChangeOneThing(Case& c, const Found& found) {
  const auto say = [](std::string_view when) {
    return Comment(Cat("The same calls must give the same results ", when, "."));
  };
  if (found.property == Property::kCacheIndependent) {
    Lines lines = say("without the program cache");
    return lines += {"device.disable_and_clear_program_cache()"};
  }
  if (found.property == Property::kPaddingIndependent) {
    for (Input& input : c.tensors) input.padding = OtherFill(input.padding, input.spec.dtype);
    return say("when the padding holds other values");
  }
  if (found.property == Property::kPreallocationIndependent) {
    for (Step& step : c.steps) {
      if (step.preallocated) step.preallocated = OtherFill(*step.preallocated, DType::kUint8);
    }
    return say("whatever the preallocated outputs hold");
  }
  for (const OtherCall& other : OtherCallsOf(c)) {
    if (found.message.find(other.cause) == std::string::npos) continue;
    c = Apply(c, other.edit);
    return Comment(Cat("The results must not depend on ", other.cause, "."));
  }
  return {};
}

// How far two runs may differ. Absent if only the reference can tell, or nothing can.
std::optional<Precision::Approximation> DifferenceAllowed(const OpSpec& op, size_t output,
                                                          Property property) {
  if (property < Property::kPlacementIndependent) return Precision::Approximation();
  if (HasReference(op)) return std::nullopt;
  const described::ErrorModel& model = op.description->text.outputs[output].error;
  if (model.smooth) {
    const auto [relative, absolute] = model.smooth->allowance;
    if (relative > 0 || absolute > 0)
      return Precision::Approximation{2 * relative + 0x1p-7, 2 * absolute};
  }
  return model.exact() && !model.index_into ? std::optional(Precision::Approximation())
                                            : std::nullopt;
}

}  // namespace

Lines FillFreeMemory(const Case& c) {
  if (!c.stale_memory || c.shapes_only) return {};
  return {Invoke("fill_free_memory", {"device", Float(*c.stale_memory)})};
}

absl::StatusOr<Lines> SecondRun(const Case& c, const Found& found, const CallSettings& settings,
                                Scope& scope) {
  const Property property = found.property.value();
  Case changed = c;
  Lines lines = {""};
  lines += ChangeOneThing(changed, found);
  std::map<std::string, std::string> first;
  for (const Step& step : c.steps) {
    for (const std::string& output : step.Outputs()) first[output] = scope[output].ttnn;
  }
  scope.Forget();
  lines += FillFreeMemory(changed);
  const Calls calls = WriteCalls(changed, settings, scope);
  lines += calls.lines;
  for (const Step& step : c.steps) {
    for (size_t i = 0; i < step.output_count(); ++i) {
      const auto allowed = DifferenceAllowed(*FindOp(step.op), i, property);
      if (!allowed) continue;
      lines += {Invoke(
          "torch.testing.assert_close",
          {Invoke("ttnn.to_torch", {scope[step.OutputAt(i)].ttnn}),
           Invoke("ttnn.to_torch", {first[step.OutputAt(i)]}), "rtol=" + Number(allowed->relative),
           "atol=" + Number(allowed->absolute), "equal_nan=True"})};
    }
  }
  if (property < Property::kPlacementIndependent) return lines;
  ASSIGN_OR_RETURN(const Lines values, CheckValues(changed, calls.valid_steps, scope));
  return lines += values;
}

}  // namespace tilefuzz::python
