#include "ops/spec/call.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"

namespace tilefuzz {
namespace {

// A step's dtype is that of its first output, and its memory that of all.
absl::StatusOr<Inferred> WithRequests(const OpSpec& op, const Call& call, size_t index,
                                      const Output& output) {
  if (output.shape.rank() > kMaxRank) return Unspecified("the output's rank is over ", kMaxRank);
  RETURN_IF_ERROR(CheckShapeLimits(output.shape));
  const OutputRole& role = op.outputs[index];
  if (role.overwrites) {
    if (call.dtype || call.memory) return Unspecified(op.name, " writes into its input");
    return Inferred{call.input(*role.overwrites), output.work, output.dtype, role.exact};
  }

  TensorSpec spec = {output.shape, output.dtype, output.layout};
  if (!spec.tiled()) spec.dtype = RowMajorDType(spec.dtype);
  if (call.dtype && index == 0) spec.dtype = *call.dtype;
  // An op that takes only its one input from the host can also leave its output there.
  const bool runs_on_host = op.inputs.size() == 1 && op.input(0).may_be_on_host;
  if (runs_on_host && call.input(0).memory.on_host()) spec.memory.buffer = Buffer::kHost;
  if (call.memory) spec.memory = *call.memory;
  if (spec.memory.on_host() && !runs_on_host) return Unspecified(op.name, " has no host output");
  if (spec.memory.open_shards()) spec.memory = {.buffer = spec.memory.buffer};
  if (index > 0 && spec.memory.shard_from)
    return Unspecified("shard_from does not say which output to take the shape of");
  return Inferred{std::move(spec), output.work, output.dtype, role.exact};
}

}  // namespace

void FillFixedDefaults(const OpSpec& op, Args& args) {
  for (const ArgSpec& arg : op.args) {
    const bool is_fixed = arg.fallback && !std::holds_alternative<std::monostate>(*arg.fallback);
    if (is_fixed && !args.Has(arg.name)) args.Set(arg.name, *arg.fallback);
  }
}

Call MakeCall(const OpSpec& op, const Step& step, std::vector<std::optional<TensorSpec>> inputs) {
  Call call = {std::move(inputs), step.args, step.memory, step.dtype};
  FillFixedDefaults(op, call.args);
  if (op.fill_defaults) op.fill_defaults(call);
  return call;
}

bool DTypeFits(DTypes allowed, DType dtype, DType previous) {
  switch (allowed) {
    case DTypes::kAny:
      return true;
    case DTypes::kFloats:
      return !IsInteger(dtype);
    case DTypes::kIndices:
      return IsInteger(dtype);
    case DTypes::kClassOfPrevious:
      return dtype == previous || (!IsInteger(dtype) && !IsInteger(previous));
    case DTypes::kSameAsPrevious:
      return dtype == previous;
  }
  return false;
}

absl::StatusOr<Inferred> Infer(const OpSpec& op, const Call& call) {
  DType previous = call.input(0).dtype;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.Has(i)) continue;
    if (!DTypeFits(op.input(i).dtypes, call.input(i).dtype, previous)) {
      return Unspecified(op.name, " is not defined for ", op.input(i).name, " of this dtype");
    }
    previous = call.input(i).dtype;
  }
  ASSIGN_OR_RETURN(const Output output, op.infer(call));
  ASSIGN_OR_RETURN(Inferred inferred, WithRequests(op, call, 0, output));
  for (const Output& later : output.later) {
    ASSIGN_OR_RETURN(Inferred one, WithRequests(op, call, inferred.count(), later));
    inferred.later.push_back(std::move(one));
  }
  return inferred;
}

absl::StatusOr<Inferred> InferStep(const OpSpec& op, const Step& step, const Call& call) {
  if (step.output_count() == op.outputs.size()) return Infer(op, call);
  return absl::FailedPreconditionError(Cat(op.name, " now has ", op.outputs.size(), " outputs"));
}

TracedStep TracedStep::WithOutput(size_t i) const {
  TracedStep one = {op, call, inferred->at(i)};
  one.inferred->later.clear();
  if (i > 0) one.call.dtype.reset();
  return one;
}

absl::Status CheckOutputPlacements(const Inferred& inferred, const Chip& chip) {
  for (size_t i = 0; i < inferred.count(); ++i) {
    RETURN_IF_ERROR(ResolvePlacement(inferred.at(i).output, chip).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<TensorSpec> ResolvePlacement(TensorSpec spec, const Chip& chip) {
  ASSIGN_OR_RETURN(spec.memory, ResolveShardShape(std::move(spec.memory), spec.shape));
  RETURN_IF_ERROR(CheckPlacement(spec, chip));
  return spec;
}

absl::Status CheckHostInputs(const OpSpec& op, const Call& call) {
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.Has(i) && call.input(i).memory.on_host() && !op.input(i).may_be_on_host) {
      return Invalid("an input is on the host");
    }
  }
  return absl::OkStatus();
}

Data DefaultData(const OpSpec& op, const Call& call, size_t input) {
  if (op.input(input).data) return op.input(input).data(call);
  const DType dtype = call.input(input).dtype;
  return IsInteger(dtype) ? UniformData(dtype == DType::kInt32 ? -100 : 0, 100)
                          : UniformData(-1, 1);
}

bool IndicesAreInside(const OpSpec& op, const Call& call, size_t input,
                      std::span<const double> values) {
  const InputSpec& role = op.input(input);
  if (!role.requires_default_data || role.dtypes != DTypes::kIndices || !call.Has(input))
    return true;
  const Data range = role.data(call);
  return std::ranges::all_of(values, [&](double i) { return range.low <= i && i < range.high; });
}

std::string DestinationOf(const Step& step, const OpSpec& op, size_t output) {
  if (step.preallocated) return Cat(step.OutputAt(output), " (preallocated)");
  const std::optional<size_t> input = op.outputs[output].overwrites;
  return input ? step.inputs[*input] : "";
}

std::vector<std::optional<TensorSpec>> InputSpecs(const Case& c, const Step& step,
                                                  std::span<const TracedStep> earlier) {
  std::vector<std::optional<TensorSpec>> specs;
  specs.reserve(step.inputs.size());
  for (const std::string& name : step.inputs) {
    if (name.empty()) {
      specs.emplace_back();
    } else if (const Input* tensor = c.FindTensor(name)) {
      specs.emplace_back(tensor->spec);
    } else {
      const OutputPosition made = c.FindOutput(name).value();
      specs.emplace_back(earlier[made.step].inferred->at(made.output).output);
    }
  }
  return specs;
}

std::vector<TracedStep> Trace(const Case& c) {
  std::vector<TracedStep> traced;
  traced.reserve(c.steps.size());
  for (const Step& step : c.steps) {
    const OpSpec* op = FindOp(step.op);
    Call call = MakeCall(*op, step, InputSpecs(c, step, traced));
    absl::StatusOr<Inferred> inferred = InferStep(*op, step, call);
    traced.push_back({op, std::move(call), std::move(inferred)});
    if (!traced.back().inferred.ok()) break;
  }
  return traced;
}

}  // namespace tilefuzz
