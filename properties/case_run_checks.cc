// The half of CaseRun that reads tensors back and checks the properties.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tensor/number_format.h"
#include "ops/described/op.h"
#include "properties/case_run.h"
#include "properties/compare/compare.h"
#include "properties/compare/expectation.h"
#include "properties/compare/mismatch.h"
#include "properties/compare/piece_by_piece.h"
#include "properties/placement.h"

namespace tilefuzz {
namespace {

// A target that cannot name its output's dtype may not store it as one either.
HostTensor WrappedAsIfStored(const TracedStep& traced, HostTensor tensor) {
  const bool cuts = !traced.op->needs_dtype && !IsInteger(traced.inferred->natural_dtype);
  for (double& value : tensor.values) {
    if (cuts || value == std::trunc(value)) value = RoundTo(traced.inferred->output.dtype, value);
  }
  return tensor;
}

// Puts the wrong elements into the verdict, and describes them.
std::string Locate(std::span<const int64_t> wrong, const PackedTensor& expected,
                   const PackedTensor& actual, const HeldTensor& held, Verdict& verdict) {
  verdict.wrong = MapWrongElements(held.name, held.spec, wrong);
  return DescribeMismatch(wrong, expected, actual, held.spec);
}

// Says which of several outputs a failure is about. Returns false, as the case ends.
bool NameFailingOutput(const TracedStep& traced, size_t output, Verdict& verdict) {
  if (verdict.failed() && traced.op->outputs.size() > 1)
    verdict.message =
        Cat("in output ", output, " (", traced.op->outputs[output].name, "): ", verdict.message);
  return false;
}

}  // namespace

ReferenceInputs ReferenceInputsOf(const TracedStep& traced, const Step& step,
                                  const Transcript& transcript, const Precision& precision) {
  ReferenceInputs inputs = {traced.call, {}, precision, traced.inferred->output.shape};
  for (size_t i = 0; i < traced.call.inputs.size(); ++i) {
    const HeldTensor* held = FindHeld(transcript, step.inputs[i]);
    inputs.values.push_back(held == nullptr ? std::span<const double>()
                                            : held->values.unpacked().values);
  }
  return inputs;
}

bool CaseRun::FailOnInvalidUpload(const HeldTensor& held, const std::string& reason) {
  std::string detail;
  if (has_values_) {
    Answer<PackedTensor> back = target_.Download(held.handle);
    if (back.ok() && back->shape() == held.values.shape()) {
      if (const std::vector<int64_t> lost = Differences(held.values, *back); !lost.empty()) {
        detail =
            Cat("data was lost: ", lost.size(), " of ", back->size(), " elements of ", held.name,
                " do not come back\n", Locate(lost, held.values, *back, held, result_.verdict()));
      }
    }
  }
  return result_.Fail(Property::kRefusesInvalid, Cat("an invalid tensor was accepted: ", reason),
                      detail);
}

bool CaseRun::CheckRoundTrip(const HeldTensor& held) {
  std::optional<Shape> shape = target_.Describe(held.handle).shape;
  if ((!shape && !has_values_) || !result_.Checks(Property::kRoundTrip)) return true;
  Answer<PackedTensor> back =
      has_values_ ? target_.Download(held.handle) : PackedTensor(HostTensor{*shape});
  if (!back.ok()) return result_.HandleDownloadProblem(back.problem(), Property::kRoundTrip);
  if (!shape || *shape == held.spec.shape) shape = back->shape();
  if (*shape != held.spec.shape) {
    return result_.Fail(Property::kRoundTrip,
                        Cat("an input of shape ", held.spec.shape, " comes back as ", *shape));
  }
  std::vector<int64_t> wrong = Differences(held.values, *back);
  if (!info_.precision.special_values) {
    std::erase_if(wrong, [&](int64_t i) { return IsSpecial(held.values[i]); });
  }
  return wrong.empty() ||
         result_.Fail(
             Property::kRoundTrip,
             Cat(wrong.size(), " of ", back->size(), " elements of an input come back changed"),
             Cat(held.name, " ", Locate(wrong, held.values, *back, held, result_.verdict())));
}

bool CaseRun::CheckOutputs(const TracedStep& traced, const Step& step) {
  const std::span<HeldTensor> outputs = std::span(transcript_).last(step.output_count());
  std::optional<Description> first;
  for (HeldTensor& output : outputs) {
    const bool is_right = outputs.size() == 1
                              ? CheckOutput(traced, output)
                              : CheckOutput(traced.WithOutput(output.output), output);
    if (!is_right) return NameFailingOutput(traced, output.output, result_.verdict());
    if (output.output == 0 && outputs.size() > 1) first = result_.verdict().output;
  }
  if (first) result_.verdict().output = std::move(first);
  return !has_values_ || (CheckInputsUnchanged(traced, step) && CheckValues(traced, step, outputs));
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
    Answer<PackedTensor> values = target_.Download(output.handle);
    if (values.ok()) {
      output.values = std::move(*values);
      if (options_.observe && has_values_)
        options_.observe(output.name, output.spec.dtype, output.values.unpacked());
      if (description.shape.value_or(expected) == expected)
        description.shape = output.values.shape();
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
  if (!placement && IsInteger(output.spec.dtype))
    output.values = WrappedAsIfStored(traced, std::move(output.values).unpacked());
  return true;
}

bool CaseRun::CheckInputsUnchanged(const TracedStep& traced, const Step& step) {
  if (!result_.Checks(Property::kMemorySafe)) return true;
  for (const std::string& name : step.inputs) {
    const HeldTensor* held = FindHeld(transcript_, name);
    for (size_t i = 0; i < step.output_count(); ++i) {
      if (name == DestinationOf(step, *traced.op, i)) held = nullptr;
    }
    if (held == nullptr) continue;
    Answer<PackedTensor> now = target_.Download(held->handle);
    if (!now.ok()) return result_.HandleDownloadProblem(now.problem(), Property::kMemorySafe);
    if (now->shape() != held->values.shape()) {
      return result_.Fail(Property::kMemorySafe, "the call changed the shape of an input",
                          Cat(name, " is now ", now->shape()));
    }
    std::vector<int64_t> changed = Differences(held->values, *now);
    std::erase_if(changed, [&](int64_t i) {
      const double before = held->values[i];
      return IsInteger(held->spec.dtype) ? RoundTo(held->spec.dtype, (*now)[i]) == before
                                         : !info_.precision.special_values && IsSpecial(before);
    });
    if (changed.empty()) continue;
    return result_.Fail(
        Property::kMemorySafe, Cat("the call changed ", changed.size(), " elements of an input"),
        Cat(name, " ", Locate(changed, held->values, *now, *held, result_.verdict())));
  }
  return true;
}

bool CaseRun::CheckValues(const TracedStep& traced, const Step& step,
                          std::span<HeldTensor> outputs) {
  const OpSpec& op = *traced.op;
  const auto is_empty = [](const HeldTensor& x) { return x.spec.shape.elements() == 0; };
  // Two runs of a random op differ.
  for (HeldTensor& output : outputs) {
    if (op.reference || !op.description->text.outputs[output.output].error.unchecked) continue;
    output.undetermined.resize(output.spec.shape.elements());
    std::iota(output.undetermined.begin(), output.undetermined.end(), 0);
  }
  // The built-in references know which elements an index outside its table leaves undetermined.
  if (!result_.Wants(Property::kValues) || std::ranges::all_of(outputs, is_empty) ||
      !HasReference(op) || (!op.reference && !HasIndicesInside(traced, step))) {
    return true;
  }
  const auto index = static_cast<size_t>(outputs[0].step);
  const Precision precision = PrecisionOfStep(info_.precision, {case_, index, traced});
  if (PassesPieceByPiece(traced, step, precision, outputs[0])) return true;
  const ReferenceInputs inputs = ReferenceInputsOf(traced, step, transcript_, precision);
  const absl::StatusOr<std::vector<Expected>> expected = ExpectedOutputs(op, inputs);
  if (!expected.ok()) return result_.EndWithoutReference(expected.status());
  for (HeldTensor& output : outputs) {
    if (!output.undetermined.empty() || is_empty(output)) continue;
    const size_t i = output.output;
    const std::optional<TracedStep> later =
        i > 0 ? std::optional(traced.WithOutput(i)) : std::nullopt;
    const TracedStep& own = later ? *later : traced;
    const Tolerance tolerance = ToleranceFor(own, output.spec.dtype, precision);
    const HeldTensor* destination = FindHeld(transcript_, DestinationOf(step, op, i));
    if (!CompareOutput(
            {{case_, index, own}, inputs, (*expected)[i], tolerance, output.values.unpacked(), i},
            output) ||
        (destination != nullptr && !CheckDestination(*destination, output))) {
      return NameFailingOutput(traced, i, result_.verdict());
    }
  }
  return true;
}

bool CaseRun::PassesPieceByPiece(const TracedStep& traced, const Step& step,
                                 const Precision& precision, HeldTensor& output) {
  if (options_.observe_values || options_.lowest_pcc || step.preallocated) return false;
  std::vector<const PackedTensor*> inputs(traced.call.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (const HeldTensor* held = FindHeld(transcript_, step.inputs[i])) inputs[i] = &held->values;
  }
  const std::optional<Comparison> comparison = ComparePieceByPiece(
      traced, inputs, precision, output.values, ToleranceFor(traced, output.spec.dtype, precision));
  if (!comparison || !comparison->wrong.empty()) return false;
  CountCompared(*comparison, output);
  return true;
}

void CaseRun::CountCompared(const Comparison& comparison, HeldTensor& output) {
  const int64_t elements = output.values.size();
  if (comparison.unjudged() < elements) result_.Checks(Property::kValues);
  result_.verdict().CountCompared(elements, comparison.unjudged());
  output.undetermined = comparison.undetermined;
}

bool CaseRun::CompareOutput(const StepValues& values, HeldTensor& output) {
  const Expected& expected = values.expected;
  const int64_t elements = expected.size();
  if (options_.lowest_pcc) {
    // As in TTNN's comp_pcc, a PCC that is undefined passes.
    result_.Checks(Property::kValues);
    const double pcc = Pcc(expected, values.actual);
    return !(pcc < *options_.lowest_pcc) ||
           result_.Fail(Property::kValues, Cat("the PCC is ", pcc));
  }
  if (options_.observe_values) options_.observe_values(values);
  const Comparison comparison = Compare(expected, values.actual, values.tolerance);
  CountCompared(comparison, output);
  const std::vector<int64_t>& wrong = comparison.wrong;
  if (wrong.empty()) return true;
  result_.verdict().wrong = MapWrongElements(output.name, output.spec, wrong);
  return result_.Fail(
      Property::kValues, Cat(wrong.size(), " of ", elements, " elements are wrong"),
      DescribeMismatch(wrong, expected, values.actual, output.spec, values.tolerance.slack));
}

bool CaseRun::CheckDestination(const HeldTensor& destination, const HeldTensor& output) {
  Answer<PackedTensor> held = target_.Download(destination.handle);
  if (!held.ok()) return result_.HandleDownloadProblem(held.problem(), Property::kValues);
  const std::string message = Cat("the result is not written into the ",
                                  destination.is_preallocated ? "preallocated output" : "input");
  if (held->shape() != output.values.shape())
    return result_.Fail(Property::kValues, message, Cat("its shape is ", held->shape()));
  std::vector<int64_t> stale = Differences(output.values, *held);
  // The tensor that is returned may be wider than the one that is written.
  std::erase_if(stale, [&](int64_t i) {
    const DType stored = IsInteger(output.spec.dtype) ? output.spec.dtype : DType::kFloat32;
    return RoundTo(stored, (*held)[i]) == RoundTo(stored, output.values[i]);
  });
  return stale.empty() ||
         result_.Fail(Property::kValues, message,
                      Locate(stale, output.values, *held, destination, result_.verdict()));
}

}  // namespace tilefuzz
