// The shrink passes that change steps: which there are, and their inputs and arguments.
#include <algorithm>

#include "core/tensor/sharding.h"
#include "generators/edits/edit.h"
#include "generators/shrink/shrink_passes.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

void Rename(Case& c, const std::string& from, const std::string& to) {
  for (Step& step : c.steps) std::ranges::replace(step.inputs, from, to);
}

Case Without(Case c, size_t step) {
  c.steps.erase(c.steps.begin() + static_cast<int64_t>(step));
  return c;
}

// Tensors that could stand in for a step's output: where it probably lay, and what it left in its
// padding, are guesses.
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
    FitShards(placed.spec, shards);
  }
  return inputs;
}

std::vector<int64_t> PlainerIntegers(int64_t value, int rank) {
  std::vector<int64_t> values = {0, 1};
  if (value < 0) values.insert(values.end(), {value + rank, value + rank + 1, -1});
  if (value > 1) std::ranges::copy(SmallerSizes(value), std::back_inserter(values));
  return values;
}

std::vector<ArgValue> PlainerValues(const ArgValue& value, const ArgSpec& arg, int rank) {
  std::vector<ArgValue> values;
  if (arg.fallback) values.push_back(*arg.fallback);
  for (const std::string_view word : arg.words) values.emplace_back(std::string(word));
  if (std::holds_alternative<double>(value)) {
    for (const double number : {0, 1, 2}) values.emplace_back(number);
  }
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    for (const int64_t plainer : PlainerIntegers(*integer, rank)) values.emplace_back(plainer);
  }
  if (const auto* list = std::get_if<Dims>(&value)) {
    for (int i = 0; i < list->size(); ++i) {
      if (arg.length == 0) std::get<Dims>(values.emplace_back(*list)).Erase(i);
      for (const int64_t entry : PlainerIntegers((*list)[i], rank)) {
        std::get<Dims>(values.emplace_back(*list))[i] = entry;
      }
    }
  }
  if (const auto* pairs = std::get_if<Pairs>(&value)) {
    for (size_t i = 0; i < 2 * pairs->size(); ++i) {
      for (const int64_t entry : PlainerIntegers((*pairs)[i / 2][i % 2], rank)) {
        std::get<Pairs>(values.emplace_back(*pairs))[i / 2][i % 2] = entry;
      }
    }
  }
  std::erase(values, value);
  return values;
}

}  // namespace

std::vector<Case> DropSteps(const Case& c) {
  std::vector<Case> candidates;
  for (size_t kept = 1; kept < c.steps.size(); ++kept) {
    candidates.emplace_back(c).steps.resize(kept);
  }
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = std::min(traced.size(), c.steps.size() - 1); s-- > 0;) {
    if (!traced[s].inferred.ok()) continue;
    for (const Input& stand_in : StandIns(c.steps[s], traced[s])) {
      candidates.emplace_back(Without(c, s)).tensors.push_back(stand_in);
    }
    Rename(candidates.emplace_back(Without(c, s)), c.steps[s].output, c.steps[s].inputs[0]);
  }
  return candidates;
}

std::vector<Case> DropInputs(const Case& c) {
  std::vector<Case> candidates;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    const OpSpec& op = *FindOp(c.steps[s].op);
    for (size_t i = 0; i < c.steps[s].inputs.size(); ++i) {
      Case changed = c;
      std::vector<std::string>& inputs = changed.steps[s].inputs;
      if (op.variadic && inputs.size() > op.inputs.size()) {
        inputs.erase(inputs.begin() + static_cast<int64_t>(i));
      } else if (op.input(i).optional && !inputs[i].empty()) {
        inputs[i].clear();
        while (inputs.back().empty()) inputs.pop_back();
      } else {
        continue;
      }
      candidates.push_back(changed);
    }
  }
  return candidates;
}

// Closes the gaps that dropped tensors have left in a, b, c, ...
std::vector<Case> EarlierLetters(const Case& c) {
  Case renamed = c;
  const auto is_early = [](const Input& tensor) {
    return tensor.name.size() == 1 && tensor.name < "w";
  };
  if (!std::ranges::all_of(c.tensors, is_early)) return {};  // Somebody chose "x" or "weight".
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    const std::string old(1, letter);
    const std::string fresh = FreshName(renamed);
    if (fresh.size() > 1 || fresh > old) continue;
    Rename(renamed, old, fresh);
    if (Input* tensor = renamed.FindTensor(old)) tensor->name = fresh;
    for (Step& step : renamed.steps) {
      if (step.output == old) step.output = fresh;
    }
  }
  std::ranges::sort(renamed.tensors, {}, &Input::name);
  return {renamed};
}

std::vector<Case> PlainerArguments(const Case& c) {
  std::vector<Case> candidates;
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = 0; s < traced.size(); ++s) {
    const TracedStep& step = traced[s];
    if (step.op->simplify && step.inferred.ok()) {
      for (const Call& call : step.op->simplify(step.call)) {
        ApplyCall(candidates.emplace_back(c), s, call);
      }
    }
    for (const ArgSpec& arg : step.op->args) {
      if (!c.steps[s].args.Has(arg.name)) continue;
      const ArgValue& old = c.steps[s].args.Value(arg.name);
      for (const ArgValue& value : PlainerValues(old, arg, step.call.shape(0).rank())) {
        // Related calls that agree on an argument may have to go on agreeing.
        Case one = c;
        Case all = c;
        for (size_t other = s; other < c.steps.size(); ++other) {
          const Step& twin = c.steps[other];
          if (twin.op != c.steps[s].op || !twin.args.Has(arg.name) ||
              twin.args.Value(arg.name) != old)
            continue;
          all.steps[other].args.Set(arg.name, value);
          if (other == s) one = all;
        }
        for (Case* changed : {&one, &all}) {
          for (Step& each : changed->steps) {
            std::erase_if(each.args.map(), [&](const auto& a) { return !each.args.Has(a.first); });
          }
          candidates.push_back(*changed);
          if (c.steps.size() == 1) break;
        }
      }
    }
  }
  return candidates;
}

}  // namespace tilefuzz
