#include "ops/described/op.h"

#include <algorithm>

#include "ops/described/signature.h"

namespace tilefuzz::described {
namespace {

absl::Status ParseTensors(Op& op) {
  const Variables& variables = *op.variables;
  for (const TensorDescription& text : op.text.inputs) {
    ParsedInput& input = op.inputs.emplace_back();
    ASSIGN_OR_RETURN(input.pattern, ParsePattern(text, variables));
    ASSIGN_OR_RETURN(input.only_if, variables.ParseExpression(text.only_if, ValueKind::kCondition));
    ASSIGN_OR_RETURN(input.indices_below,
                     variables.ParseExpression(text.indices_below, ValueKind::kWhole));
    input.count = variables.Find(text.count);
    if (input.count && variables[*input.count].role != VariableDescription::Role::kSize)
      return Invalid(text.count, " counts tensors, so it must be a size");
  }
  for (const TensorDescription& text : op.text.outputs) {
    ParsedOutput& output = op.outputs.emplace_back();
    ASSIGN_OR_RETURN(output.pattern, ParsePattern(text, variables));
    if (!text.error.sum) continue;
    ASSIGN_OR_RETURN(output.terms,
                     variables.ParseExpression(text.error.sum->terms, ValueKind::kWhole));
  }
  return absl::OkStatus();
}

// The variables that have a value in every call.
absl::StatusOr<std::vector<bool>> AlwaysKnown(const Op& op) {
  const Variables& variables = *op.variables;
  std::vector<bool> given(variables.size());
  for (size_t i = 0; i < given.size(); ++i) {
    given[i] = variables[i].is_argument() || op.inputs.back().count == i;
  }
  std::vector<const Pattern*> required;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (!op.text.inputs[i].optional) required.push_back(&op.inputs[i].pattern);
  }
  ASSIGN_OR_RETURN(const std::vector<bool> known, CheckReadable(required, variables, given));
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (!op.text.inputs[i].optional) continue;
    RETURN_IF_ERROR(
        CheckReadable(std::array{&std::as_const(op.inputs[i].pattern)}, variables, known).status());
  }
  return known;
}

absl::Status CheckVariables(const Op& op) {
  using enum VariableDescription::Role;
  const Variables& variables = *op.variables;
  ASSIGN_OR_RETURN(const std::vector<bool> known, AlwaysKnown(op));
  std::vector<size_t> needed;
  for (size_t i = 0; i < variables.size(); ++i) {
    const ParsedVariable& variable = variables[i];
    std::ranges::copy(variable.needs, std::back_inserter(needed));
    const auto has_it = [&](const ParsedInput& input) {
      return std::ranges::any_of(input.pattern, [&](const PatternDim& dim) {
        return std::ranges::count(dim.uses, i) > 0;
      });
    };
    if (!known[i] && std::ranges::none_of(op.inputs, has_it))
      return Invalid(variable.name, " is in the shape of no input; an argument is an Int");
    if (variable.role == kAxis &&
        std::ranges::count(op.inputs[0].pattern, i, &PatternDim::axis) == 0)
      return Invalid("the first input must have the axis @", variable.name);
    const auto is_free = [&](size_t x) {
      return variables[x].role == kArgument && variables[x].needs.empty();
    };
    if (variable.role == kDims && !std::ranges::all_of(variable.needs, is_free))
      return Invalid("how many dims *", variable.name, " has can depend only on plain arguments");
  }
  for (const ParsedOutput& output : op.outputs) {
    for (const PatternDim& dim : output.pattern)
      std::ranges::copy(dim.uses, std::back_inserter(needed));
  }
  for (const size_t i : needed) {
    if (!known[i])
      return Invalid(variables[i].name, " is needed, but only an optional input has it");
  }
  return absl::OkStatus();
}

absl::Status CheckOutputs(const Op& op) {
  for (const TensorDescription& output : op.text.outputs) {
    std::vector<std::string> needed = {output.name, output.dtype_of};
    if (output.error.index_into) needed.push_back(output.error.index_into->input);
    if (output.error.sum) needed.push_back(output.error.sum->inputs[0]);
    for (const std::string& name : needed) {
      const std::optional<size_t> input = op.FindInput(name);
      if (input && op.text.inputs[*input].optional)
        return Invalid(output.name, " depends on ", name, ", which is optional");
    }
    const std::optional<size_t> overwritten = op.FindInput(output.name);
    if (!overwritten) continue;
    const TensorDescription& input = op.text.inputs[*overwritten];
    const auto is_same = [](const DimDescription& a, const DimDescription& b) {
      return a.size == b.size && !a.broadcasts && b.only_if.empty();
    };
    if (!std::ranges::equal(input.dims, output.dims, is_same) || !input.count.empty()) {
      return Invalid("an output named like an input is written into it, but ", ToString(output),
                     " differs from ", ToString(input));
    }
    if (!op.text.ttnn.into.empty()) return Invalid("an op that works in place takes no `into`");
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<size_t> Op::FindInput(std::string_view name) const {
  const auto found = std::ranges::find(text.inputs, name, &TensorDescription::name);
  if (found == text.inputs.end()) return std::nullopt;
  return found - text.inputs.begin();
}

absl::StatusOr<Op> ParseOp(OpDescription text) {
  Op op = {std::move(text)};
  ASSIGN_OR_RETURN(op.variables, Variables::Parse(op.text.variables));
  RETURN_IF_ERROR(ParseTensors(op));
  ASSIGN_OR_RETURN(op.requires_that,
                   op.variables->ParseExpression(op.text.requires_that, ValueKind::kCondition));
  ASSIGN_OR_RETURN(op.work, op.variables->ParseExpression(op.text.work, ValueKind::kWhole));
  RETURN_IF_ERROR(CheckVariables(op));
  RETURN_IF_ERROR(CheckOutputs(op));
  return op;
}

absl::Status MissingCode(const Op& op, std::string_view what) {
  return absl::FailedPreconditionError(
      Cat("the ", what, " of ", op.text.name, " is Python code, which a case does not hold; give ",
          "--op-file ", op.origin.file.empty() ? "with its file" : ShellQuote(op.origin.file)));
}

}  // namespace tilefuzz::described
