#include "ops/described/to_spec.h"

#include <algorithm>

#include "core/tensor/number_format.h"
#include "ops/described/bounds.h"
#include "ops/described/calls.h"
#include "ops/described/read_description.h"
#include "ops/spec/call.h"

namespace tilefuzz::described {
namespace {

// Any that the input's dtype can hold.
Data IndicesInside(const Op& op, size_t input, const Call& call) {
  const int64_t end =
      VariablesOf(op, call).Whole(op.inputs[input].indices_below.value()).value_or(1);
  const DType dtype = call.Has(input) ? call.input(input).dtype : DType::kUint32;
  const int64_t most = HighestInteger(IsInteger(dtype) ? dtype : DType::kUint32) + 1;
  return UniformData(0, static_cast<double>(std::clamp<int64_t>(end, 1, most)));
}

InputSpec ToInputSpec(const Op* op, size_t input) {
  const TensorDescription& text = op->text.inputs[input];
  InputSpec spec = {.name = text.name, .dtypes = text.dtypes, .optional = text.optional};
  if (text.data) spec.data = [data = *text.data](const Call&) { return data; };
  if (op->inputs[input].indices_below)
    spec.data = [=](const Call& call) { return IndicesInside(*op, input, call); };
  spec.requires_default_data = spec.data != nullptr;
  return spec;
}

Sums SumsWithData(const Op& op, const Call& call) {
  std::vector<Data> data(call.inputs.size());
  for (size_t i = 0; i < data.size(); ++i) {
    const OpSpec alone = {.inputs = {ToInputSpec(&op, op.RoleOf(i))}};
    if (call.Has(i)) data[i] = DefaultData(alone, call, i);
  }
  return SumsOfCall(op, call, std::move(data));
}

}  // namespace

ArgSpec ToArgSpec(const ArgumentDescription& argument) {
  return {argument.name,
          argument.kind,
          argument.fallback,
          argument.length,
          {argument.words.begin(), argument.words.end()}};
}

OpSpec ToSpec(const std::shared_ptr<const Op>& shared) {
  const Op* const op = shared.get();  // The spec's `description` keeps it alive.
  const OpDescription& text = op->text;
  OpSpec spec = {
      .name = text.name,
      .summary = text.summary,
      .variadic = op->inputs.back().count.has_value(),
      .outputs = {},
      .needs_memory = text.ttnn.needs_memory,
      .reshards = text.ttnn.reshards,
      .into = text.ttnn.into,
      .infer = [op](const Call& call) { return InferCall(*op, call); },
      .draw_shape = [op](Draw& draw, int64_t budget) { return DrawFirstShape(*op, draw, budget); },
      .draw = [op](Draw& draw, Call& call,
                   int64_t budget) { return DrawRestOfCall(*op, draw, call, budget); },
      .repair = [op](Call& call) { RepairCall(*op, call); },
      .simplify = [op](const Call& call) { return SimplerCalls(*op, call); },
      .description = shared,
      .family = text.family};
  for (size_t i = 0; i < text.inputs.size(); ++i) spec.inputs.push_back(ToInputSpec(op, i));
  std::ranges::transform(text.arguments, std::back_inserter(spec.args), ToArgSpec);
  for (const TensorDescription& output : text.outputs) {
    spec.outputs.push_back(
        {output.name, op->FindInput(output.name), output.error.exact(), output.layout.has_value()});
  }
  spec.exact = spec.outputs[0].exact;
  if (HasErrorModel(*op, kSumOps))
    spec.sums = [op](const Call& call) { return SumsWithData(*op, call); };
  return spec;
}

OpSpec BuiltInSpec(std::string_view name, std::string_view signature, const ErrorModel& error) {
  OpDescription text = DescriptionOfSignature(name, signature).value();
  for (VariableDescription& variable : text.variables) variable.may_be_empty = true;
  for (TensorDescription& output : text.outputs) output.error = error;
  return ToSpec(std::make_shared<const Op>(ParseOp(std::move(text)).value()));
}

}  // namespace tilefuzz::described
