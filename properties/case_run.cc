// The half of CaseRun that decides what each request is, and sends it.
#include "properties/case_run.h"

#include <algorithm>

#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "properties/placement.h"

namespace tilefuzz {
namespace {

std::vector<TensorSpec> SpecsOf(const Transcript& transcript) {
  std::vector<TensorSpec> specs(transcript.size());
  std::ranges::transform(transcript, specs.begin(), &Held::spec);
  return specs;
}

}  // namespace

CaseRun::CaseRun(const Case& c, Target& target, const CheckOptions& options, Judge& judge)
    : case_(c),
      target_(target),
      info_(target.info()),
      options_(options),
      judge_(judge),
      case_options_{.chip = options.chip,
                    .shapes_only = c.shapes_only || options.shapes_only,
                    .stale_memory = c.stale_memory},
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

Standing CaseRun::WithPlacement(Standing standing, const TracedStep& traced, const Step& step) {
  const absl::Status inputs = CheckHostInputs(*traced.op, traced.call);
  if (!inputs.ok()) return Misplaced(inputs);
  if (const absl::Status output = CheckPlacement(traced.inferred->output, *options_.chip);
      !output.ok()) {
    if (info_.validates_placement) judge_.Blame("placement");
    return Misplaced(output);
  }
  if (judge_.verdict().beyond_target || !IndicesAreInside(traced, step))
    return {Standing::Kind::kUnspecified};
  return standing;
}

bool CaseRun::RunStep(int index) {
  Verdict& verdict = judge_.verdict();
  verdict.step = index;
  verdict.output.reset();
  Step step = case_.steps[index];
  if (std::ranges::find(info_.ops, step.op) == info_.ops.end()) {
    verdict.beyond_target = verdict.lacks_op = true;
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
    standing = WithPlacement(standing, traced, step);
    judge_.Require(WhereCallMustFit(traced, SpecsOf(transcript_), info_, *options_.chip));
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
  if (standing.is_valid() && judge_.must_fit().l1 && info_.validates_placement)
    judge_.Checks(Property::kFits);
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
  judge_.Require(WhereUploadMustFit(input.spec, SpecsOf(transcript_), *options_.chip));

  HostTensor values = {input.spec.shape};
  if (has_values_) values = MakeTensor(input.spec.shape, input.spec.dtype, input.data);
  if (has_values_ && options_.observe) options_.observe(input.name, input.spec.dtype, values);
  Answer<Handle> handle = target_.Upload(input, values);
  if (!handle.ok()) return judge_.Meet(handle.problem(), standing);
  const Held& held = transcript_.emplace_back(
      Held{input.name, input, step, *handle, input.spec, std::move(values)});
  const bool is_invalid = !placement.ok() && info_.validates_placement;
  return is_invalid ? FailOnInvalidUpload(held, standing.reason) : CheckRoundTrip(held);
}

}  // namespace tilefuzz
