// The shrink passes that change steps: which there are, and their inputs and arguments.
#include <algorithm>

#include "generators/shrink/shrink_passes.h"

namespace tilefuzz {
namespace {

// Tensors that could stand in for a step's output: its placement, data and padding are guesses.
std::vector<Input> StandIns(const Step& step, const TracedStep& traced) {
  const TensorSpec& output = traced.inferred->output;
  const Data data = IsInteger(output.dtype) ? Data{.kind = DataKind::kIndex} : UniformData(-4, 4);
  std::vector<Input> inputs = {{step.output, output, 0, data},
                               {step.output, output, 100, data},
                               {step.output, output, 0, UniformData(-9, -1)},
                               {step.output, output, 0, {.kind = DataKind::kSpecial}},
                               {step.output, output, 0, ConstantData(0)},
                               {step.output, output, 0, ConstantData(1)}};
  if (step.memory) return inputs;
  for (const Shards shards : {Shards::kKeep, Shards::kRefit}) {
    Input& placed = inputs.emplace_back(inputs[1]);
    placed.spec.memory = traced.call.input(0).memory;
    placed.spec.memory = FitShards(placed.spec, shards);
  }
  return inputs;
}

std::vector<int64_t> SimplerIntegers(int64_t value, int rank) {
  std::vector<int64_t> values = {0, 1};
  if (value < 0) values.insert(values.end(), {value + rank, value + rank + 1, -1});
  if (value > 1) std::ranges::copy(SmallerSizes(value), std::back_inserter(values));
  return values;
}

std::vector<ArgValue> SimplerValues(const ArgValue& value, const ArgSpec& arg, int rank) {
  std::vector<ArgValue> values;
  if (arg.fallback) values.push_back(*arg.fallback);
  for (const std::string_view word : arg.words) values.emplace_back(std::string(word));
  if (value == ArgValue(true)) values.emplace_back(false);
  if (std::holds_alternative<double>(value)) {
    for (const double number : {0, 1, 2}) values.emplace_back(number);
  }
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    for (const int64_t simpler : SimplerIntegers(*integer, rank)) values.emplace_back(simpler);
  }
  if (const auto* list = std::get_if<Dims>(&value)) {
    for (int i = 0; i < list->size(); ++i) {
      if (arg.length == 0) std::get<Dims>(values.emplace_back(*list)).Erase(i);
      for (const int64_t entry : SimplerIntegers((*list)[i], rank)) {
        std::get<Dims>(values.emplace_back(*list))[i] = entry;
      }
    }
  }
  if (const auto* pairs = std::get_if<Pairs>(&value)) {
    for (size_t i = 0; i < 2 * pairs->size(); ++i) {
      for (const int64_t entry : SimplerIntegers((*pairs)[i / 2][i % 2], rank)) {
        std::get<Pairs>(values.emplace_back(*pairs))[i / 2][i % 2] = entry;
      }
    }
  }
  std::erase(values, value);
  return values;
}

}  // namespace

std::vector<Edit> DropSteps(const Case& c) {
  std::vector<Edit> edits;
  for (size_t kept = 1; kept < c.steps.size(); ++kept) edits.push_back(KeepFirstSteps(c, kept));
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = std::min(traced.size(), c.steps.size() - 1); s-- > 0;) {
    if (!traced[s].inferred.ok()) continue;
    for (const Input& stand_in : StandIns(c.steps[s], traced[s]))
      edits.push_back({AddTensor{stand_in}, DropStep{s}});
    edits.push_back({DropStep{s}});
  }
  return edits;
}

std::vector<Edit> DropInputs(const Case& c) {
  std::vector<Edit> edits =
      AllThenEach(DropConfigs(c)) + AllThenEach(SetAll(c, Part::kPreallocated, Unset()));
  for (size_t s = 0; s < c.steps.size(); ++s) {
    const OpSpec& op = *FindOp(c.steps[s].op);
    const std::vector<std::string>& inputs = c.steps[s].inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool is_repeat =
          op.variadic && inputs.size() > op.inputs.size() && i + 1 >= op.inputs.size();
      if (is_repeat || (op.input(i).optional && !inputs[i].empty()))
        edits.push_back({DropInput{s, i}});
    }
  }
  return edits;
}

// Closes the gaps that dropped tensors have left in a, b, c, ...
std::vector<Edit> EarlierLetters(const Case& c) {
  const auto is_early = [](const std::string& name) { return name.size() == 1 && name < "w"; };
  if (!std::ranges::all_of(c.tensors, is_early, &Input::name))
    return {};  // Somebody chose "x" or "weight".
  Edit edit;
  char next = 'a';
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    const std::string name(1, letter);
    if (c.Defines(name)) {
      edit.push_back(Rename{name, std::string(1, next++)});
    }
  }
  return {edit};
}

std::vector<Edit> SimplerArguments(const Case& c) {
  std::vector<Edit> edits;
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = 0; s < traced.size(); ++s) {
    const auto& [op, call, inferred] = traced[s];
    if (op->simplify && inferred.ok()) {
      for (const Call& simpler : op->simplify(call)) edits.push_back({SetCall{s, simpler}});
    }
    for (const ArgSpec& arg : op->args) {
      if (!c.steps[s].args.Has(arg.name)) continue;
      const ArgValue& old = c.steps[s].args.Value(arg.name);
      for (const ArgValue& value : SimplerValues(old, arg, call.shape(0).rank())) {
        // Related calls that agree on an argument may have to go on agreeing.
        Edit all;
        for (const CaseField& field : FieldsOf(c, Part::kArgument)) {
          if (field.argument == &arg &&
              (field.owner == s || (field.owner > s && Get<ArgValue>(c, field) == old))) {
            all.push_back(SetField{field, value});
          }
        }
        edits.push_back({all[0]});
        if (all.size() > 1) edits.push_back(all);
      }
    }
  }
  return edits;
}

}  // namespace tilefuzz
