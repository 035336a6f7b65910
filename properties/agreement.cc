#include "properties/agreement.h"

#include <algorithm>
#include <cmath>

#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "ops/described/bounds.h"
#include "properties/case_run.h"
#include "properties/compare/expectation.h"
#include "properties/compare/mismatch.h"

namespace tilefuzz {
namespace {

// How far apart two right results may be, for each element. Infinite where nothing says.
std::vector<double> WidthsFromReference(const Expected& expected, const HeldTensor& output,
                                        const Tolerance& tolerance) {
  std::vector<double> widths(expected.size(), HUGE_VAL);
  if (expected.also_accepts || expected.find_wrong) return widths;
  std::ranges::transform(AllowedValues(expected, output.spec.shape, tolerance), widths.begin(),
                         [](const Interval& allowed) { return allowed.high - allowed.low; });
  return widths;
}

std::vector<double> WidthsFromErrorModel(const described::ErrorModel& model,
                                         const HeldTensor& output, const Precision& precision) {
  std::vector<double> widths(output.values.size(), HUGE_VAL);
  if (model.index_into || model.unchecked) return widths;
  const Precision::Approximation own =
      model.smooth ? model.smooth->allowance : Precision::Approximation();
  if (!model.exact() && own.relative == 0 && own.absolute == 0) return widths;
  const double relative = own.relative + precision.float32_movement;
  std::ranges::transform(output.values.unpacked().values, widths.begin(), [&](double value) {
    return 2 * (relative * std::abs(value) + own.absolute);
  });
  return widths;
}

// One step, all of whose inputs the case supplies.
class StepAgreement {
 public:
  StepAgreement(const Case& c, size_t index, const Transcript& first, Target& target,
                const CheckOptions& options, VerdictBuilder& result)
      : alone_(Apply(c, {ReplaceSteps{{c.steps[index]}}}, {.calls = Calls::kLeave})),
        traced_(Trace(alone_)[0]),
        precision_(PrecisionOfStep(target.info().precision, {alone_, 0, traced_})),
        index_(static_cast<int>(index)),
        first_(first),
        target_(target),
        options_(options),
        result_(result) {}

  // Returns whether the case goes on.
  bool Check() {
    for (const OtherCall& other : OtherCallsOf(alone_)) {
      if (other.edit.empty() || !result_.Wants(other.property)) continue;
      const Case changed = Apply(alone_, other.edit);
      if (ToString(changed) == ToString(alone_) || !Validity(changed, *options_.chip).ok())
        continue;
      if (!Agrees(changed, other)) return false;
    }
    return true;
  }

 private:
  // Whatever else goes wrong with the other call is for a case of that call to report.
  bool Agrees(const Case& changed, const OtherCall& other) {
    const CheckOptions quiet = {.chip = options_.chip, .domain = options_.domain, .properties = {}};
    VerdictBuilder second_result(target_.info(), quiet.properties);
    CaseRun second(changed, target_, quiet, second_result);
    if (!second.RunSteps()) {
      const Verdict& ended = second_result.verdict();
      result_.verdict().target_lost = ended.target_lost;
      return !ended.target_lost || result_.End(Outcome::kError, ended.message, ended.detail);
    }
    if (HasReference(*traced_.op) && reference_.empty()) {
      absl::StatusOr<std::vector<Expected>> reference = ExpectedOutputs(
          *traced_.op, ReferenceInputsOf(traced_, alone_.steps[0], first_, precision_));
      if (!reference.ok()) return result_.EndWithoutReference(reference.status());
      reference_ = *std::move(reference);
    }
    return std::ranges::all_of(alone_.steps[0].Outputs(), [&](const std::string& name) {
      return Agree(*FindHeld(first_, name), *FindHeld(second.transcript(), name), other);
    });
  }

  bool Agree(const HeldTensor& first, const HeldTensor& second, const OtherCall& other) {
    if (first.spec.dtype != second.spec.dtype || first.values.size() == 0) return true;
    const Tolerance tolerance =
        ToleranceFor(traced_.WithOutput(first.output), first.spec.dtype, precision_);
    const std::vector<double> widths =
        reference_.empty()
            ? WidthsFromErrorModel(traced_.op->description->text.outputs[first.output].error, first,
                                   precision_)
            : WidthsFromReference(reference_[first.output], first, tolerance);
    Expected like_first(std::ssize(widths));
    for (int64_t i = 0; i < like_first.size(); ++i) {
      like_first.Near(i, first.values.unpacked().values[i], widths[i]);
      if (!std::isfinite(widths[i])) like_first.Undetermined(i);
    }
    const Comparison comparison = Compare(like_first, second.values.unpacked(), tolerance);
    if (std::ssize(comparison.undetermined) < like_first.size()) result_.Checks(other.property);
    if (comparison.wrong.empty()) return true;
    result_.verdict().step = index_;
    result_.verdict().wrong = MapWrongElements(first.name, first.spec, comparison.wrong);
    result_.SetStage(traced_.op->name);
    return result_.Fail(
        other.property, Cat("the result depends on ", other.cause),
        Cat(comparison.wrong.size(), " of ", like_first.size(), " elements changed\n",
            DescribeMismatch(comparison.wrong, first.values, second.values, first.spec)));
  }

  Case alone_;
  TracedStep traced_;
  Precision precision_;
  int index_;
  const Transcript& first_;
  Target& target_;
  const CheckOptions& options_;
  VerdictBuilder& result_;
  std::vector<Expected> reference_;
};

}  // namespace

std::vector<OtherCall> OtherCallsOf(const Case& c) {
  const auto is_block_float = [](const Input& x) { return IsBlockFloat(x.spec.dtype); };
  const bool keeps_dtypes = std::ranges::none_of(c.tensors, is_block_float);
  return {{Property::kPlacementIndependent, "where the tensors lie", AllInDram(c)},
          {Property::kPlacementIndependent, "the inputs' layout",
           keeps_dtypes ? OtherLayout(c) + AllInDram(c) : Edit()},
          {Property::kConfigIndependent, "the config", DropConfigs(c)}};
}

void CheckAgreement(const Case& c, const Transcript& first, Target& target,
                    const CheckOptions& options, VerdictBuilder& result) {
  if (!result.Wants(Property::kPlacementIndependent) && !result.Wants(Property::kConfigIndependent))
    return;
  const auto is_supplied = [&](const std::string& name) {
    return name.empty() || c.FindTensor(name) != nullptr;
  };
  for (size_t s = 0; s < c.steps.size(); ++s) {
    const Step& step = c.steps[s];
    const bool has_no_judge = !result.Wants(Property::kValues) || !HasReference(*FindOp(step.op));
    if (has_no_judge && std::ranges::all_of(step.inputs, is_supplied) &&
        !StepAgreement(c, s, first, target, options, result).Check()) {
      return;
    }
  }
}

}  // namespace tilefuzz
