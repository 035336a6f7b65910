// The half of CaseRun that reads tensors back and checks the properties.
#include <cmath>

#include "core/tensor/number_format.h"
#include "properties/case_run.h"
#include "properties/compare/compare.h"
#include "properties/compare/expectation.h"
#include "properties/compare/mismatch.h"
#include "properties/placement.h"

namespace tilefuzz {
namespace {

// A target that cannot name its output's dtype may not store it as one either.
void WrapAsIfStored(const TracedStep& traced, HostTensor& tensor) {
  const bool cuts = !traced.op->needs_dtype && !IsInteger(traced.inferred->natural_dtype);
  for (double& value : tensor.values) {
    if (cuts || value == std::trunc(value)) value = RoundTo(traced.inferred->output.dtype, value);
  }
}

// Puts the wrong elements into the verdict, and describes them.
template <typename Wanted>
std::string Locate(std::span<const int64_t> wrong, const Wanted& expected, const HostTensor& actual,
                   const HeldTensor& held, Verdict& verdict) {
  verdict.wrong = MapWrongElements(held.name, held.spec, wrong);
  return DescribeMismatch(wrong, expected, actual, held.spec);
}

}  // namespace

bool CaseRun::FailOnInvalidUpload(const HeldTensor& held, const std::string& reason) {
  std::string detail;
  if (has_values_) {
    Answer<HostTensor> back = target_.Download(held.handle);
    if (back.ok() && back->shape == held.values.shape) {
      if (const std::vector<int64_t> lost = Differences(held.values, *back); !lost.empty()) {
        detail = Cat("data was lost: ", lost.size(), " of ", back->values.size(), " elements of ",
                     held.name, " do not come back\n",
                     Locate(lost, held.values, *back, held, result_.verdict()));
      }
    }
  }
  return result_.Fail(Property::kRefusesInvalid, Cat("an invalid tensor was accepted: ", reason),
                      detail);
}

bool CaseRun::CheckRoundTrip(const HeldTensor& held) {
  std::optional<Shape> shape = target_.Describe(held.handle).shape;
  if ((!shape && !has_values_) || !result_.Checks(Property::kRoundTrip)) return true;
  Answer<HostTensor> back = has_values_ ? target_.Download(held.handle) : HostTensor{*shape};
  if (!back.ok()) return result_.HandleDownloadProblem(back.problem(), Property::kRoundTrip);
  if (!shape || *shape == held.spec.shape) shape = back->shape;
  if (*shape != held.spec.shape) {
    return result_.Fail(Property::kRoundTrip,
                        Cat("an input of shape ", held.spec.shape, " comes back as ", *shape));
  }
  std::vector<int64_t> wrong = Differences(held.values, *back);
  if (!info_.precision.special_values) {
    std::erase_if(wrong, [&](int64_t i) { return IsSpecial(held.values.values[i]); });
  }
  return wrong.empty() ||
         result_.Fail(
             Property::kRoundTrip,
             Cat(wrong.size(), " of ", back->values.size(),
                 " elements of an input come back changed"),
             Cat(held.name, " ", Locate(wrong, held.values, *back, held, result_.verdict())));
}

bool CaseRun::CheckOutput(const TracedStep& traced, HeldTensor& output) {
  Description& description = result_.verdict().output.emplace(target_.Describe(output.handle));
  const Shape& expected = traced.inferred->output.shape;
  const std::optional<Description::Placement>& placement = description.placement;
  if (placement) output.spec = {expected, placement->dtype, placement->layout, placement->memory};

  // A wrong shape or spec comes before whatever it does to the download.
  std::optional<Problem> unreadable;
  const bool is_wanted = description.shape.value_or(expected) == expected || options_.observe;
  if (is_wanted && (has_values_ || (!description.shape && info_.computes_values))) {
    Answer<HostTensor> values = target_.Download(output.handle);
    if (values.ok()) {
      output.values = std::move(*values);
      if (options_.observe && has_values_)
        options_.observe(output.name, output.spec.dtype, output.values);
      if (description.shape.value_or(expected) == expected) description.shape = output.values.shape;
    } else {
      unreadable = values.problem();
    }
  }
  if (description.shape) result_.Checks(Property::kShape);
  if (description.shape.value_or(expected) != expected) {
    // The values of another shape are not right either, if only `values` is being checked.
    const bool breaks_values = has_values_ && !result_.Wants(Property::kShape);
    return result_.Fail(breaks_values ? Property::kValues : Property::kShape,
                        Cat("the output's shape is ", *description.shape, ", expected ", expected));
  }
  if (placement && !result_.verdict().beyond_target && result_.Checks(Property::kSpec)) {
    if (auto error = CheckOutputSpec(traced, expected, *placement, info_, *options_.chip)) {
      return result_.Fail(Property::kSpec, error->message, error->detail);
    }
  }
  if (unreadable) return result_.HandleDownloadProblem(*unreadable, Property::kValues);
  if (!placement && IsInteger(output.spec.dtype)) WrapAsIfStored(traced, output.values);
  return true;
}

bool CaseRun::CheckInputsUnchanged(const Step& step) {
  if (!result_.Checks(Property::kMemorySafe)) return true;
  for (const std::string& name : step.inputs) {
    const HeldTensor* held = FindHeld(transcript_, name);
    if (held == nullptr) continue;
    Answer<HostTensor> now = target_.Download(held->handle);
    if (!now.ok()) return result_.HandleDownloadProblem(now.problem(), Property::kMemorySafe);
    if (now->shape != held->values.shape) {
      return result_.Fail(Property::kMemorySafe, "the call changed the shape of an input",
                          Cat(name, " is now ", now->shape));
    }
    std::vector<int64_t> changed = Differences(held->values, *now);
    std::erase_if(changed, [&](int64_t i) {
      const double before = held->values.values[i];
      return IsInteger(held->spec.dtype) ? RoundTo(held->spec.dtype, now->values[i]) == before
                                         : !info_.precision.special_values && IsSpecial(before);
    });
    if (changed.empty()) continue;
    return result_.Fail(
        Property::kMemorySafe, Cat("the call changed ", changed.size(), " elements of an input"),
        Cat(name, " ", Locate(changed, held->values, *now, *held, result_.verdict())));
  }
  return true;
}

bool CaseRun::CheckValues(const TracedStep& traced, const Step& step, HeldTensor& output) {
  const int64_t elements = output.spec.shape.elements();
  if (!result_.Wants(Property::kValues) || elements == 0) return true;
  const StepView view = {case_, static_cast<size_t>(output.step), traced};
  const Precision precision = PrecisionOfStep(info_.precision, view);
  ReferenceInputs inputs = {traced.call, {}, precision, output.spec.shape};
  for (const std::string& name : step.inputs) {
    const HeldTensor* held = FindHeld(transcript_, name);
    inputs.values.push_back(held == nullptr ? std::span<const double>() : held->values.values);
  }
  const Expected expected = ExpectedOutput(*traced.op, inputs);
  if (options_.lowest_pcc) {
    // As in TTNN's comp_pcc, a PCC that is undefined passes.
    result_.Checks(Property::kValues);
    const double pcc = Pcc(expected, output.values);
    return !(pcc < *options_.lowest_pcc) ||
           result_.Fail(Property::kValues, Cat("the PCC is ", pcc));
  }
  const Tolerance tolerance = ToleranceFor(traced, output.spec.dtype, precision);
  if (options_.observe_values) {
    options_.observe_values({view, inputs, expected, tolerance, output.values});
  }
  Comparison comparison = Compare(expected, output.values, tolerance);
  if (comparison.unjudged() < elements) result_.Checks(Property::kValues);
  result_.verdict().CountCompared(elements, comparison.unjudged());
  output.undetermined = std::move(comparison.undetermined);
  return comparison.wrong.empty() ||
         result_.Fail(Property::kValues,
                      Cat(comparison.wrong.size(), " of ", elements, " elements are wrong"),
                      Locate(comparison.wrong, expected, output.values, output, result_.verdict()));
}

}  // namespace tilefuzz
