#include "properties/case_run.h"

#include <algorithm>
#include <cmath>

#include "core/number_format.h"
#include "core/placement_rules.h"
#include "core/sharding.h"
#include "properties/compare.h"
#include "properties/mismatch.h"
#include "properties/placement.h"

namespace tilefuzz {
namespace {

bool IsSpecial(double value) {
  const double magnitude = std::abs(value);
  return !(magnitude < 0x1p126) || (magnitude != 0 && magnitude < kSmallestNormal);
}

// A target that cannot name its output's dtype may not store it as one either.
void WrapAsIfStored(const TracedStep& traced, HostTensor& tensor) {
  const bool cuts = !traced.op->needs_dtype && !IsInteger(traced.inferred->natural_dtype);
  for (double& value : tensor.values) {
    if (cuts || value == std::trunc(value)) value = RoundTo(traced.inferred->output.dtype, value);
  }
}

}  // namespace

CaseRun::CaseRun(const Case& c, Target& target, const CheckOptions& options, Judge& judge)
    : case_(c),
      target_(target),
      info_(target.info()),
      options_(options),
      judge_(judge),
      case_options_{.chip = options.chip, .shapes_only = c.shapes_only || options.shapes_only},
      has_values_(!case_options_.shapes_only && info_.computes_values) {
  transcript_.reserve(c.tensors.size() + c.steps.size());
}

bool CaseRun::RunSteps() {
  judge_.Blame("begin_case");
  if (const std::optional<Problem> problem = target_.BeginCase(case_options_)) {
    // The last case's tensors are freed here, so this is where damage to the heap often shows.
    if (problem->kind == Problem::Kind::kCrash) return judge_.Meet(*problem, {});
    judge_.verdict().target_lost = problem->kind == Problem::Kind::kTargetLost;
    return judge_.End(Outcome::kError, problem->message, problem->detail);
  }
  bool goes_on = true;
  for (int index = 0; goes_on && index < std::ssize(case_.steps); ++index) goes_on = RunStep(index);
  judge_.verdict().activity = target_.activity();
  return goes_on;
}

TracedStep CaseRun::TraceStep(const Step& step) const {
  std::vector<std::optional<TensorSpec>> specs(step.inputs.size());
  for (size_t i = 0; i < specs.size(); ++i) {
    if (const Held* held = FindHeld(transcript_, step.inputs[i])) {
      specs[i] = held->spec;
    } else if (const Input* input = case_.FindTensor(step.inputs[i])) {
      specs[i] = input->spec;
    }
  }
  const OpSpec* op = FindOp(step.op);
  Call call = MakeCall(*op, step, std::move(specs));
  absl::StatusOr<Inferred> inferred = Infer(*op, call);
  return {op, std::move(call), std::move(inferred)};
}

Standing CaseRun::StandingOf(int index, const TracedStep& traced) const {
  const absl::Status& status = traced.inferred.status();
  if (absl::IsInvalidArgument(status)) return {Standing::Kind::kInvalid, MessageOf(status)};
  if (!status.ok()) return {Standing::Kind::kUnspecified};
  const bool claimed = options_.domain.Contains({case_, static_cast<size_t>(index), traced});
  return {claimed ? Standing::Kind::kValid : Standing::Kind::kOutsideDomain};
}

Standing CaseRun::Misplaced(const absl::Status& status) {
  if (info_.validates_placement) return {Standing::Kind::kInvalid, MessageOf(status)};
  judge_.verdict().beyond_target = true;
  return {Standing::Kind::kUnspecified};
}

bool CaseRun::IndicesAreInside(const TracedStep& traced, const Step& step) const {
  const InputSpec& role = traced.op->input(0);
  if (!role.needs_its_data) return true;
  const Held& indices = *FindHeld(transcript_, step.inputs[0]);
  // In a shapes-only case a worker is given zeros, but may compute anything from them.
  if (!has_values_) {
    return std::holds_alternative<Input>(indices.origin) || info_.is_model ||
           !info_.computes_values;
  }
  const Data range = role.data(traced.call);
  return std::ranges::all_of(indices.values.values, [&](double index) {
    return range.low <= index && index < range.high;
  });
}

bool CaseRun::RunStep(int index) {
  Verdict& verdict = judge_.verdict();
  verdict.step = index;
  verdict.output.reset();
  Step step = case_.steps[index];
  if (std::ranges::find(info_.ops, step.op) == info_.ops.end()) {
    verdict.beyond_target = true;
    return judge_.End(Outcome::kRefused, Cat(info_.name, " has no op named ", step.op));
  }
  TracedStep traced = TraceStep(step);
  Standing standing = StandingOf(index, traced);

  std::vector<std::optional<Handle>> handles(step.inputs.size());
  for (size_t i = 0; i < handles.size(); ++i) {
    const std::string& name = step.inputs[i];
    if (name.empty()) continue;
    if (FindHeld(transcript_, name) == nullptr &&
        !Upload(*case_.FindTensor(name), index, standing)) {
      return false;
    }
    handles[i] = FindHeld(transcript_, name)->handle;
  }

  judge_.Blame(step.op);
  if (step.memory && step.memory->shard_from) {
    // With no shard shape there is nothing to ask of the target, as in TTNN.
    const absl::StatusOr<MemoryConfig> memory =
        traced.inferred.ok() ? ResolveShardShape(*step.memory, traced.inferred->output.shape)
                             : traced.inferred.status();
    if (!memory.ok()) return judge_.End(Outcome::kRefused, MessageOf(memory.status()));
    step.memory = traced.call.memory = traced.inferred->output.memory = *memory;
  }
  if (traced.inferred.ok()) {
    const absl::Status output = CheckPlacement(traced.inferred->output, *options_.chip);
    const absl::Status inputs = CheckHostInputs(*traced.op, traced.call);
    if (!output.ok() || !inputs.ok()) standing = Misplaced(inputs.ok() ? output : inputs);
    if (standing.kind == Standing::Kind::kInvalid && inputs.ok()) judge_.Blame("placement");
    const bool is_valid = standing.kind != Standing::Kind::kInvalid;
    if (verdict.beyond_target || (is_valid && !IndicesAreInside(traced, step))) {
      standing = {Standing::Kind::kUnspecified};
    }
  }
  if (standing.kind == Standing::Kind::kValid) {
    std::vector<TensorSpec> alive(transcript_.size());
    std::ranges::transform(transcript_, alive.begin(), &Held::spec);
    standing.must_fit = MustFit(traced, alive, info_, *options_.chip);
  }

  step.args = traced.call.args;
  Answer<Handle> handle = target_.Call(step, handles);
  if (!handle.ok()) return judge_.Meet(handle.problem(), standing);
  judge_.Survived();
  if (standing.kind == Standing::Kind::kInvalid) {
    return judge_.Fail(Property::kRefusesInvalid,
                       Cat("an invalid call was accepted: ", standing.reason));
  }
  const bool is_last = index + 1 == std::ssize(case_.steps);
  if (!traced.inferred.ok()) {
    if (is_last) verdict.output = target_.Describe(*handle);  // `expect` can still be checked.
    return judge_.End(Outcome::kPass, MessageOf(traced.inferred.status()));
  }
  if (standing.must_fit && info_.validates_placement) judge_.Checks(Property::kFits);
  judge_.Checks(Property::kAcceptsValid);

  Held& output =
      transcript_.emplace_back(Held{step.output, step, index, *handle, traced.inferred->output});
  if (!CheckOutput(traced, output)) return false;
  return !has_values_ || (CheckInputsUnchanged(step) && CheckValues(traced, step, output) &&
                          (is_last || StoreIntegers(output)));
}

// If it was we who wrapped an output's values, later steps must be given the wrapped ones.
bool CaseRun::StoreIntegers(Held& output) {
  if (judge_.verdict().output->placement || !IsInteger(output.spec.dtype)) return true;
  Quantize(output.spec.dtype, output.values);
  Answer<Handle> handle = target_.Upload({output.name, output.spec}, output.values);
  if (!handle.ok()) return judge_.Meet(handle.problem(), {Standing::Kind::kUnspecified});
  output.handle = *handle;
  return true;
}

bool CaseRun::Upload(Input input, int step, Standing standing) {
  judge_.Blame("upload");
  const absl::StatusOr<MemoryConfig> memory =
      ResolveShardShape(input.spec.memory, input.spec.shape);
  if (!memory.ok()) return judge_.End(Outcome::kRefused, MessageOf(memory.status()));
  input.spec.memory = *memory;
  const absl::Status placement = CheckPlacement(input.spec, *options_.chip);
  if (!placement.ok()) standing = Misplaced(placement);

  HostTensor values = {input.spec.shape};
  if (has_values_) values = MakeTensor(input.spec.shape, input.spec.dtype, input.data);
  if (has_values_ && options_.observe) options_.observe(input.name, input.spec.dtype, values);
  Answer<Handle> handle = target_.Upload(input, values);
  if (!handle.ok()) return judge_.Meet(handle.problem(), standing);
  const Held& held = transcript_.emplace_back(
      Held{input.name, input, step, *handle, input.spec, std::move(values)});
  if (!placement.ok() && info_.validates_placement)
    return FailOnInvalidUpload(held, standing.reason);
  return CheckRoundTrip(held);
}

bool CaseRun::FailOnInvalidUpload(const Held& held, const std::string& reason) {
  std::string detail;
  if (has_values_) {
    Answer<HostTensor> back = target_.Download(held.handle);
    if (back.ok() && back->shape == held.values.shape) {
      if (const std::vector<int64_t> lost = Differences(held.values, *back); !lost.empty()) {
        detail = Cat("data was lost: ", lost.size(), " of ", back->values.size(), " elements of ",
                     held.name, " do not come back\n",
                     DescribeMismatch(lost, held.values, *back, held.spec));
      }
    }
  }
  return judge_.Fail(Property::kRefusesInvalid, Cat("an invalid tensor was accepted: ", reason),
                     detail);
}

bool CaseRun::CheckRoundTrip(const Held& held) {
  std::optional<Shape> shape = target_.Describe(held.handle).shape;
  if ((!shape && !has_values_) || !judge_.Checks(Property::kRoundTrip)) return true;
  Answer<HostTensor> back = has_values_ ? target_.Download(held.handle) : HostTensor{*shape};
  if (!back.ok()) return judge_.MeetOnDownload(back.problem(), Property::kRoundTrip);
  if (!shape || *shape == held.spec.shape) shape = back->shape;
  if (*shape != held.spec.shape) {
    return judge_.Fail(Property::kRoundTrip,
                       Cat("an input of shape ", held.spec.shape, " comes back as ", *shape));
  }
  std::vector<int64_t> wrong = Differences(held.values, *back);
  if (!info_.precision.special_values) {
    std::erase_if(wrong, [&](int64_t i) { return IsSpecial(held.values.values[i]); });
  }
  return wrong.empty() ||
         judge_.Fail(Property::kRoundTrip,
                     Cat(wrong.size(), " of ", back->values.size(),
                         " elements of an input come back changed"),
                     Cat(held.name, " ", DescribeMismatch(wrong, held.values, *back, held.spec)));
}

bool CaseRun::CheckOutput(const TracedStep& traced, Held& output) {
  Description& description = judge_.verdict().output.emplace(target_.Describe(output.handle));
  const Shape& expected = traced.inferred->output.shape;
  const std::optional<Description::Placement>& placement = description.placement;
  if (placement) output.spec = {expected, placement->dtype, placement->layout, placement->memory};

  // A wrong shape or spec comes before whatever it does to the download.
  std::optional<Problem> unreadable;
  if (has_values_ || (!description.shape && info_.computes_values)) {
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
  if (description.shape) judge_.Checks(Property::kShape);
  if (description.shape.value_or(expected) != expected) {
    return judge_.Fail(Property::kShape,
                       Cat("the output's shape is ", *description.shape, ", expected ", expected));
  }
  if (placement && !judge_.verdict().beyond_target && judge_.Checks(Property::kSpec)) {
    if (auto complaint = CheckOutputSpec(traced, expected, *placement, info_, *options_.chip)) {
      return judge_.Fail(Property::kSpec, complaint->message, complaint->detail);
    }
  }
  if (unreadable) return judge_.MeetOnDownload(*unreadable, Property::kValues);
  if (!placement && IsInteger(output.spec.dtype)) WrapAsIfStored(traced, output.values);
  return true;
}

bool CaseRun::CheckInputsUnchanged(const Step& step) {
  if (!judge_.Checks(Property::kMemorySafe)) return true;
  for (const std::string& name : step.inputs) {
    const Held* held = FindHeld(transcript_, name);
    if (held == nullptr) continue;
    Answer<HostTensor> now = target_.Download(held->handle);
    if (!now.ok()) return judge_.MeetOnDownload(now.problem(), Property::kMemorySafe);
    if (now->shape != held->values.shape) {
      return judge_.Fail(Property::kMemorySafe, "the call changed the shape of an input",
                         Cat(name, " is now ", now->shape));
    }
    std::vector<int64_t> changed = Differences(held->values, *now);
    std::erase_if(changed, [&](int64_t i) {
      const double before = held->values.values[i];
      return IsInteger(held->spec.dtype) ? RoundTo(held->spec.dtype, now->values[i]) == before
                                         : !info_.precision.special_values && IsSpecial(before);
    });
    if (changed.empty()) continue;
    return judge_.Fail(Property::kMemorySafe,
                       Cat("the call changed ", changed.size(), " elements of an input"),
                       Cat(name, " ", DescribeMismatch(changed, held->values, *now, held->spec)));
  }
  return true;
}

bool CaseRun::CheckValues(const TracedStep& traced, const Step& step, Held& output) {
  const int64_t elements = output.spec.shape.elements();
  if (!judge_.Checks(Property::kValues) || elements == 0) return true;
  ReferenceInputs inputs = {traced.call, {}, info_.precision, output.spec.shape};
  bool can_judge = true;
  for (const std::string& name : step.inputs) {
    const Held* held = FindHeld(transcript_, name);
    inputs.values.push_back(held == nullptr ? std::span<const double>() : held->values.values);
    can_judge = can_judge && (info_.precision.special_values ||
                              std::ranges::none_of(inputs.values.back(), IsSpecial));
  }
  Expected expected(elements);
  if (can_judge) {
    traced.op->reference(inputs, expected);
  } else {
    for (int64_t i = 0; i < elements; ++i) expected.Undetermined(i);
  }
  if (options_.lowest_pcc) {
    // As in TTNN's comp_pcc, a PCC that is undefined passes.
    const double pcc = Pcc(expected, output.values);
    return !(pcc < *options_.lowest_pcc) || judge_.Fail(Property::kValues, Cat("the PCC is ", pcc));
  }
  Comparison comparison =
      Compare(expected, output.values, ToleranceFor(traced, output.spec.dtype, info_.precision));
  judge_.verdict().judged_elements += elements;
  judge_.verdict().undetermined_elements += std::ssize(comparison.undetermined);
  output.undetermined = std::move(comparison.undetermined);
  return comparison.wrong.empty() ||
         judge_.Fail(Property::kValues,
                     Cat(comparison.wrong.size(), " of ", elements, " elements are wrong"),
                     DescribeMismatch(comparison.wrong, expected, output.values, output.spec));
}

}  // namespace tilefuzz
