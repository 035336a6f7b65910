#include "ops/described/calls.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/tile.h"
#include "ops/described/ranges.h"
#include "ops/described/signature.h"

namespace tilefuzz::described {
namespace {

bool HasInputsOf(const Op& op, const Call& call) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (!op.text.inputs[i].optional && !call.Has(i)) return false;
  }
  return op.inputs.back().count || call.inputs.size() <= op.inputs.size();
}

absl::Status CheckInputs(const Op& op, const Call& call, const Assignment& values) {
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.Has(i)) continue;
    const ParsedInput& input = op.inputs[op.RoleOf(i)];
    const TensorDescription& text = op.text.inputs[op.RoleOf(i)];
    const Shape& shape = call.shape(i);
    if (ShapeOf(input.pattern, values, &shape) != shape ||
        !DimsPerEntry(input.pattern, shape.rank(), values)) {
      return Invalid(shape, " does not fit ", ToString(text));
    }
    if (input.only_if && !input.only_if->Holds(values))
      return Invalid(text.name, " is given, which needs ", text.only_if);
  }
  return absl::OkStatus();
}

DType DTypeOf(const Op& op, const TensorDescription& output, const Call& call) {
  if (output.dtype) return *output.dtype;
  if (output.error.index_into) return DType::kUint32;
  for (const std::string* name : {&output.dtype_of, &output.name}) {
    if (const std::optional<size_t> input = op.FindInput(*name)) return call.input(*input).dtype;
  }
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (call.Has(i) && op.text.inputs[i].dtypes != DTypes::kIndices) return call.input(i).dtype;
  }
  return call.input(0).dtype;
}

// Moves each variable into its range, and writes the arguments and shapes from the variables.
bool Rewrite(const Op& op, Assignment values, Call& call) {
  for (const size_t variable : op.variables->order()) {
    if (!MoveIntoRange(values, variable)) return false;
  }
  values.WriteArguments(call.args);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.Has(i)) continue;
    const ParsedInput& input = op.inputs[op.RoleOf(i)];
    const std::optional<Shape> shape = ShapeOf(input.pattern, values, &call.shape(i));
    if (!shape || shape->rank() > kMaxRank) return false;
    call.shape(i) = *shape;
    if (input.only_if && !input.only_if->Holds(values)) call.inputs[i].reset();
  }
  return true;
}

// After a dim was dropped, an axis may lie outside the first input.
void RepairAxes(const Op& op, Call& call) {
  const int64_t rank = call.shape(0).rank();
  for (const ArgumentDescription& argument : op.text.arguments) {
    if (argument.kind != ArgKind::kAxis || !call.args.Has(argument.name) || rank == 0) continue;
    call.args.Set(argument.name, std::clamp(call.args.Int(argument.name), -rank, rank - 1));
  }
}

}  // namespace

Assignment VariablesOf(const Op& op, const Call& call) {
  Assignment values(*op.variables);
  values.ReadArguments(call.args);
  if (const std::optional<size_t> count = op.inputs.back().count)
    values[*count] = std::ssize(call.inputs) - std::ssize(op.inputs) + 1;
  absl::InlinedVector<ShapeOfInput, 4> shapes;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.Has(i)) shapes.push_back({&op.inputs[op.RoleOf(i)].pattern, &call.shape(i)});
  }
  ReadShapes(shapes, values);
  // A size that is only ever broadcast from 1 is 1.
  for (const ShapeOfInput& input : shapes) {
    for (const PatternDim& dim : *input.pattern) {
      if (!dim.broadcasts) continue;
      for (const size_t i : dim.uses) {
        if (!values.Has(i) && (*op.variables)[i].role == VariableDescription::Role::kSize)
          values[i] = int64_t{1};
      }
    }
  }
  return values;
}

absl::StatusOr<Output> InferCall(const Op& op, const Call& call) {
  const auto changed = [&] {
    return absl::FailedPreconditionError(
        Cat("the call was saved for another description of ", op.text.name));
  };
  if (!HasInputsOf(op, call)) return changed();
  const Assignment values = VariablesOf(op, call);
  const Variables& variables = *op.variables;
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].is_argument() && !values.Has(i)) return changed();
  }
  RETURN_IF_ERROR(CheckInputs(op, call, values));
  for (const size_t i : variables.order()) {
    if (values.Has(i)) RETURN_IF_ERROR(CheckRange(values, i));
  }
  if (op.requires_that && !op.requires_that->Holds(values))
    return Invalid(op.text.requires_that, " does not hold");

  const double work = op.work ? values.Number(*op.work).value_or(0) : 0;
  Output all;
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    const TensorDescription& text = op.text.outputs[i];
    const std::optional<Shape> shape = ShapeOf(op.outputs[i].pattern, values);
    if (!shape) return Invalid("there is no shape for ", ToString(text));
    (i == 0 ? all : all.later.emplace_back()) = {*shape, DTypeOf(op, text, call),
                                                 text.layout.value_or(call.input(0).layout)};
  }
  all.work = static_cast<int64_t>(std::clamp(work, 0.0, 0x1p62));
  return all;
}

void RepairCall(const Op& op, Call& call) {
  if (!HasInputsOf(op, call)) return;
  Call repaired = call;
  RepairAxes(op, repaired);
  const Assignment values = VariablesOf(op, repaired);
  if (DimsPerEntry(op.inputs[0].pattern, call.shape(0).rank(), values) &&
      Rewrite(op, values, repaired)) {
    call = std::move(repaired);
  }
}

std::vector<Call> SimplerCalls(const Op& op, const Call& call) {
  const Assignment values = VariablesOf(op, call);
  std::vector<Call> calls;
  for (size_t i = 0; i < op.variables->size(); ++i) {
    const bool is_size = (*op.variables)[i].role == VariableDescription::Role::kSize;
    if (!is_size || !values.Has(i) || op.inputs.back().count == i) continue;
    const int64_t size = std::get<int64_t>(values[i]);
    for (const int64_t smaller :
         {int64_t{1}, int64_t{2}, kTileSide, kTileSide + 1, size / 2, size - kTileSide, size - 1}) {
      if (smaller < 1 || smaller >= size) continue;
      Assignment changed = values;
      changed[i] = smaller;
      if (Call simpler = call; Rewrite(op, changed, simpler)) calls.push_back(std::move(simpler));
    }
  }
  return calls;
}

}  // namespace tilefuzz::described
