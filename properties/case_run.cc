// The half of CaseRun that decides what each request is, and sends it.
#include "properties/case_run.h"

#include <algorithm>

#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "features/configs.h"
#include "ops/described/bounds.h"
#include "properties/placement.h"

namespace tilefuzz {
namespace {

std::vector<TensorSpec> SpecsOf(const Transcript& transcript) {
  std::vector<TensorSpec> specs(transcript.size());
  std::ranges::transform(transcript, specs.begin(), &HeldTensor::spec);
  return specs;
}

// A description may be stricter than its op, so the reference has the last word.
CallValidity Confirmed(CallValidity validity, const TracedStep& traced) {
  const OpSpec& op = *traced.op;
  const bool stands = op.reference || !absl::IsInvalidArgument(traced.inferred.status()) ||
                      described::ReferenceRefuses(*op.description, traced.call);
  return stands ? std::move(validity) : CallValidity{CallValidity::Kind::kUnspecified};
}

}  // namespace

CaseRun::CaseRun(const Case& c, Target& target, const CheckOptions& options, VerdictBuilder& result)
    : case_(c),
      target_(target),
      info_(target.info()),
      options_(options),
      result_(result),
      case_options_{.chip = options.chip,
                    .shapes_only = c.shapes_only || options.shapes_only,
                    .stale_memory = c.stale_memory},
      has_values_(!case_options_.shapes_only && info_.computes_values) {
  transcript_.reserve(c.tensors.size() + c.steps.size());
}

bool CaseRun::RunSteps() {
  result_.SetStage("begin_case");
  if (const std::optional<Problem> problem = target_.BeginCase(case_options_)) {
    // The last case's tensors are freed here, so this is where damage to the heap often shows.
    if (problem->kind == Problem::Kind::kCrash) return result_.HandleProblem(*problem, {});
    result_.verdict().target_lost = problem->kind == Problem::Kind::kTargetLost;
    return result_.End(Outcome::kError, problem->message, problem->detail);
  }
  bool goes_on = true;
  for (int index = 0; goes_on && index < std::ssize(case_.steps); ++index) goes_on = RunStep(index);
  result_.verdict().activity = target_.activity();
  return goes_on;
}

TracedStep CaseRun::TraceStep(const Step& step) const {
  std::vector<std::optional<TensorSpec>> specs(step.inputs.size());
  for (size_t i = 0; i < specs.size(); ++i) {
    if (const HeldTensor* held = FindHeld(transcript_, step.inputs[i])) {
      specs[i] = held->spec;
    } else if (const Input* input = case_.FindTensor(step.inputs[i])) {
      specs[i] = input->spec;
    }
  }
  const OpSpec* op = FindOp(step.op);
  Call call = MakeCall(*op, step, std::move(specs));
  absl::StatusOr<Inferred> inferred = InferStep(*op, step, call);
  return {op, std::move(call), std::move(inferred)};
}

CallValidity CaseRun::ValidityOf(int index, const TracedStep& traced) const {
  const absl::Status& status = traced.inferred.status();
  if (absl::IsInvalidArgument(status)) return {CallValidity::Kind::kInvalid, MessageOf(status)};
  if (!status.ok()) return {CallValidity::Kind::kUnspecified};
  const StepView step = {case_, static_cast<size_t>(index), traced};
  if (!ConfigsFit(step)) return {CallValidity::Kind::kUnspecified};
  return {options_.domain.Promises(step) ? CallValidity::Kind::kValid
                                         : CallValidity::Kind::kOutsideDomain};
}

CallValidity CaseRun::ValidityOfBadPlacement(const absl::Status& status, bool may_be_accepted) {
  if (info_.validates_placement && !may_be_accepted)
    return {CallValidity::Kind::kInvalid, MessageOf(status)};
  result_.verdict().beyond_target = true;
  return {CallValidity::Kind::kUnspecified};
}

bool CaseRun::HasIndicesInside(const TracedStep& traced, const Step& step) const {
  for (size_t i = 0; i < traced.call.inputs.size(); ++i) {
    const InputSpec& role = traced.op->input(i);
    const HeldTensor* indices = FindHeld(transcript_, step.inputs[i]);
    if (indices == nullptr || !role.requires_default_data || role.dtypes != DTypes::kIndices)
      continue;
    // In a shapes-only case a worker is given zeros, but may compute anything from them.
    if (has_values_
            ? !IndicesAreInside(*traced.op, traced.call, i, indices->values.unpacked().values)
            : !std::holds_alternative<Input>(indices->origin) && !info_.skips_kernels) {
      return false;
    }
  }
  return true;
}

bool CaseRun::CanTake(const Step& step) {
  std::string lacking;
  if (step.memory && step.memory->open_shards() && !info_.chooses_shards)
    lacking = "does not choose the shards of an output";
  if (step.preallocated && !info_.takes_preallocated_outputs)
    lacking = "takes no preallocated outputs";
  if (step.args.HasConfig() && !info_.takes_configs &&
      !std::ranges::all_of(ConfigsOf(*FindOp(step.op), step.args), &described::Config::shipped)) {
    lacking = "takes no configs";
  }
  if (!info_.has_all_ops && std::ranges::find(info_.ops, step.op) == info_.ops.end())
    lacking = Cat("has no op named ", step.op);
  if (lacking.empty()) return true;
  result_.verdict().beyond_target = result_.verdict().lacks_op = true;
  return result_.End(Outcome::kRefused, Cat(info_.name, " ", lacking));
}

CallValidity CaseRun::WithPlacement(CallValidity validity, const TracedStep& traced,
                                    const Step& step) {
  const absl::Status inputs = CheckHostInputs(*traced.op, traced.call);
  // A description does not say which inputs may be on the host.
  if (!inputs.ok()) return ValidityOfBadPlacement(inputs, !traced.op->built_in);
  if (const absl::Status output = CheckOutputPlacements(*traced.inferred, *options_.chip);
      !output.ok()) {
    if (info_.validates_placement) result_.SetStage("placement");
    return ValidityOfBadPlacement(output, NeedsPaddedRows(traced.inferred->output, *options_.chip));
  }
  if (result_.verdict().beyond_target || !HasIndicesInside(traced, step))
    return {CallValidity::Kind::kUnspecified};
  return validity;
}

bool CaseRun::RunStep(int index) {
  Verdict& verdict = result_.verdict();
  verdict.step = index;
  verdict.output.reset();
  Step step = case_.steps[index];
  if (!CanTake(step)) return false;
  TracedStep traced = TraceStep(step);
  if (absl::IsFailedPrecondition(traced.inferred.status()))
    return result_.End(Outcome::kError, MessageOf(traced.inferred.status()));
  CallValidity validity = ValidityOf(index, traced);

  for (const std::string& name : step.inputs) {
    if (!name.empty() && FindHeld(transcript_, name) == nullptr &&
        !Upload(*case_.FindTensor(name), index, validity)) {
      return false;
    }
  }

  result_.SetStage(step.op);
  if (step.memory && step.memory->shard_from) {
    // With no shard shape there is nothing to ask of the target, as in TTNN.
    const absl::StatusOr<MemoryConfig> memory =
        traced.inferred.ok() ? ResolveShardShape(*step.memory, traced.inferred->output.shape)
                             : traced.inferred.status();
    if (!memory.ok()) return result_.End(Outcome::kRefused, MessageOf(memory.status()));
    step.memory = traced.call.memory = traced.inferred->output.memory = *memory;
  }
  if (traced.inferred.ok()) validity = WithPlacement(validity, traced, step);
  if (!UploadPreallocated(traced, index, step, validity)) return false;
  if (traced.inferred.ok())
    result_.Require(WhereCallMustFit(traced, SpecsOf(transcript_), info_, *options_.chip));

  std::vector<std::optional<Handle>> handles(step.inputs.size());
  for (size_t i = 0; i < handles.size(); ++i) {
    if (const HeldTensor* held = FindHeld(transcript_, step.inputs[i])) handles[i] = held->handle;
  }
  step.args = traced.call.args;
  if (step.args.HasConfig()) {
    for (const described::Config* config : ConfigsOf(*traced.op, traced.call.args)) {
      if (config->shipped() && !config->IsAmong(info_.shipped_configs))
        step.args.EraseConfig(config->text.keyword);
    }
  }
  Answer<Handle> handle = target_.Call(step, handles);
  if (!handle.ok()) {
    const bool returned = handle.problem().kind == Problem::Kind::kNotATensor;
    if (returned) validity = Confirmed(validity, traced);
    // Outside its description an op may have another number of outputs.
    if (returned && !traced.op->built_in && !traced.inferred.ok() &&
        validity.kind != CallValidity::Kind::kInvalid)
      return result_.End(Outcome::kPass, MessageOf(traced.inferred.status()));
    return result_.HandleProblem(handle.problem(), validity);
  }
  result_.NoteReturned();
  if (Confirmed(validity, traced).kind == CallValidity::Kind::kInvalid) {
    return result_.Fail(Property::kRefusesInvalid,
                        Cat("an invalid call was accepted: ", validity.reason));
  }
  const bool is_last = index + 1 == std::ssize(case_.steps);
  if (!traced.inferred.ok()) {
    if (is_last) verdict.output = target_.Describe(*handle);  // `expect` can still be checked.
    return result_.End(Outcome::kPass, MessageOf(traced.inferred.status()));
  }
  if (validity.is_valid() && result_.must_fit().l1 && info_.validates_placement)
    result_.Checks(Property::kFits);
  result_.Checks(Property::kAcceptsValid);

  for (size_t i = 0; i < step.output_count(); ++i) {
    transcript_.push_back({.name = step.OutputAt(i),
                           .origin = step,
                           .step = index,
                           .handle = HandleAfter(*handle, i),
                           .spec = traced.inferred->at(i).output,
                           .output = i});
  }
  const auto store = [&](HeldTensor& output) { return StoreIntegers(output); };
  return CheckOutputs(traced, step) &&
         (is_last || !has_values_ ||
          std::ranges::all_of(std::span(transcript_).last(step.output_count()), store));
}

// An invalid call has no output to make one like, so it is sent without.
bool CaseRun::UploadPreallocated(const TracedStep& traced, int index, Step& step,
                                 const CallValidity& validity) {
  if (!traced.inferred.ok()) step.preallocated.reset();
  if (!step.preallocated) return true;
  const double fill = *step.preallocated;
  for (size_t i = 0; i < step.output_count(); ++i) {
    const Input tensor = {DestinationOf(step, *traced.op, i), traced.inferred->at(i).output, fill,
                          ConstantData(fill)};
    if (!Upload(tensor, index, validity)) return false;
    transcript_.back().is_preallocated = true;
    step.inputs.push_back(tensor.name);
  }
  result_.SetStage(step.op);
  return true;
}

// If we, and not the target, wrapped an output's integers, later steps must be given the wrapped
// ones.
bool CaseRun::StoreIntegers(HeldTensor& output) {
  if (result_.verdict().output->placement || !IsInteger(output.spec.dtype)) return true;
  HostTensor stored = std::move(output.values).unpacked();
  Quantize(output.spec.dtype, stored);
  output.values = std::move(stored);
  Answer<Handle> handle = target_.Upload({output.name, output.spec}, output.values);
  if (!handle.ok())
    return result_.HandleProblem(handle.problem(), {CallValidity::Kind::kUnspecified});
  output.handle = *handle;
  return true;
}

bool CaseRun::Upload(Input input, int step, CallValidity validity) {
  result_.SetStage("upload");
  const absl::StatusOr<MemoryConfig> memory =
      ResolveShardShape(input.spec.memory, input.spec.shape);
  if (!memory.ok()) return result_.End(Outcome::kRefused, MessageOf(memory.status()));
  input.spec.memory = *memory;
  const absl::Status placement = CheckPlacement(input.spec, *options_.chip);
  if (!placement.ok())
    validity = ValidityOfBadPlacement(placement, NeedsPaddedRows(input.spec, *options_.chip));
  result_.Require(WhereUploadMustFit(input.spec, SpecsOf(transcript_), *options_.chip));

  PackedTensor values = has_values_
                            ? MakePackedTensor(input.spec.shape, input.spec.dtype, input.data)
                            : HostTensor{input.spec.shape};
  if (has_values_ && options_.observe)
    options_.observe(input.name, input.spec.dtype, values.unpacked());
  Answer<Handle> handle = target_.Upload(input, values);
  if (!handle.ok()) return result_.HandleProblem(handle.problem(), validity);
  const HeldTensor& held = transcript_.emplace_back(
      HeldTensor{input.name, input, step, *handle, input.spec, std::move(values)});
  const bool is_invalid = !placement.ok() && validity.kind == CallValidity::Kind::kInvalid;
  return is_invalid ? FailOnInvalidUpload(held, validity.reason) : CheckRoundTrip(held);
}

}  // namespace tilefuzz
