#include "generators/shrink/plainer_ops.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/edits/edit.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

constexpr int kDrawsOfArguments = 4;
constexpr int kDrawsOnTinyTensors = 24;

const ArgSpec* FindArg(const OpSpec& op, std::string_view name) {
  const auto found = std::ranges::find(op.args, name, &ArgSpec::name);
  return found == op.args.end() ? nullptr : &*found;
}

bool RowsOfOneTable(const OpSpec& a, const OpSpec& b) {
  return a.family == b.family && a.inputs.size() == b.inputs.size() &&
         a.needs_dtype == b.needs_dtype && a.needs_memory == b.needs_memory &&
         std::ranges::equal(a.args, b.args, [](const ArgSpec& x, const ArgSpec& y) {
           return x.name == y.name && x.kind == y.kind && x.length == y.length;
         });
}

// Whether `plainer` is `op` with one more spatial axis, as conv2d is conv1d.
bool HasAnAxisMore(const OpSpec& plainer, const OpSpec& op) {
  return std::ranges::any_of(op.args, [&](const ArgSpec& arg) {
    const ArgSpec* other = FindArg(plainer, arg.name);
    return other != nullptr && arg.kind == ArgKind::kInt && other->kind == ArgKind::kList;
  });
}

// The value of an argument as another op takes the one of that name, if it can.
std::optional<ArgValue> Carried(ArgValue value, const ArgSpec& from, const ArgSpec& to) {
  if (from.kind == to.kind) {
    if (to.length > from.length) std::get<Dims>(value).Insert(from.length - 1, 1);
    return to.length < from.length ? std::nullopt : std::optional(value);
  }
  if (from.kind == ArgKind::kAxis && to.kind == ArgKind::kAxes && to.length == 0) {
    return Dims{std::get<int64_t>(value)};
  }
  if (from.kind != ArgKind::kInt || to.kind != ArgKind::kList || !to.fallback) return std::nullopt;
  Dims list = std::get<Dims>(*to.fallback);
  list[-1] = std::get<int64_t>(value);
  return list;
}

// Returns false if the step lacks something that `to` needs.
bool SwitchOp(Step& step, const Shape& x, const OpSpec& to) {
  const OpSpec& from = *FindOp(step.op);
  Args args;
  for (const ArgSpec& arg : to.args) {
    const ArgSpec* old = FindArg(from, arg.name);
    std::optional<ArgValue> value;
    if (old != nullptr && step.args.Has(arg.name)) {
      value = Carried(step.args.Value(arg.name), *old, arg);
    } else if (!arg.fallback && arg.kind == ArgKind::kList && arg.length == x.rank() - 2) {
      value = x.dims().Slice(1, x.rank() - 1);  // A window that covers the image.
    }
    if (value) args.Set(arg.name, *std::move(value));
    if (!args.Has(arg.name) && !arg.fallback) return false;
  }
  FillFixedDefaults(to, args);
  step.op = to.name;
  step.args = std::move(args);
  step.inputs.resize(std::min(step.inputs.size(), to.inputs.size()));
  while (step.inputs.back().empty()) step.inputs.pop_back();
  return step.inputs.size() == to.inputs.size() || to.inputs[step.inputs.size()].optional;
}

// Images get a height of 1 before their length and channels, and kernels before their length.
void AddAnAxis(Case& c, const OpSpec& op) {
  const Step& last = c.steps.back();
  for (size_t i = 0; i < last.inputs.size(); ++i) {
    Input* tensor = c.FindTensor(last.inputs[i]);
    if (tensor == nullptr || tensor->spec.shape.rank() != 3) continue;
    tensor->spec.shape.dims().Insert(op.input(i).is_parameter ? 2 : 1, 1);
  }
}

// Related calls must change their op together.
void AddCallOnTheSameInputs(std::vector<Case>& candidates, Case c,
                            std::span<const TracedStep> traced, const OpSpec& op) {
  const OpSpec& current = *traced.back().op;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    if (traced[s].op == &current && !SwitchOp(c.steps[s], traced[s].call.shape(0), op)) return;
  }
  if (op.needs_dtype && !c.steps.back().dtype) return;
  if (op.needs_memory && !c.steps.back().memory) return;
  if (HasAnAxisMore(op, current)) AddAnAxis(c, current);
  candidates.push_back(c);
  // Which of two calls suffers from the other's cached program depends on the op.
  if (c.steps.size() == 2 && std::ranges::count(c.steps[1].inputs, c.steps[0].output) == 0) {
    std::ranges::reverse(candidates.emplace_back(std::move(c)).steps);
  }
}

// Calls of different ops can meet in the cache, over a program that both of them use.
void AddAllStepsAs(std::vector<Case>& candidates, Case c, std::span<const TracedStep> traced,
                   const OpSpec& op) {
  for (size_t s = 0; s < c.steps.size(); ++s) {
    if (!SwitchOp(c.steps[s], traced[s].call.shape(0), op)) return;
  }
  candidates.push_back(std::move(c));
}

// For an op that takes fewer.
Case WithoutInput(Case c, size_t input) {
  const std::string op = c.steps.back().op;
  for (Step& step : c.steps) {
    if (step.op != op || input >= step.inputs.size()) continue;
    step.inputs.erase(step.inputs.begin() + static_cast<int64_t>(input));
  }
  return c;
}

// The first input that is left may have to make up for what the lost one added to the output.
void AddCallsOnFewerInputs(std::vector<Case>& candidates, const Case& c,
                           std::span<const TracedStep> traced, const OpSpec& op) {
  const TracedStep& last = traced.back();
  for (size_t input = 0; input < last.call.inputs.size(); ++input) {
    Case fewer = WithoutInput(c, input);
    if (std::ranges::any_of(fewer.steps, [](const Step& step) {
          return step.inputs.empty() || step.inputs[0].empty();
        })) {
      continue;
    }
    AddCallOnTheSameInputs(candidates, fewer, traced, op);
    Input* first = fewer.FindTensor(fewer.steps.back().inputs[0]);
    if (first == nullptr || !last.inferred.ok()) continue;
    first->spec.shape = last.inferred->output.shape;
    AddCallOnTheSameInputs(candidates, fewer, traced, op);
  }
}

// The last step as a call of `op` on `name`. The op draws the rest, and its other inputs are held
// and filled as that one is.
void AddDrawnCalls(std::vector<Case>& candidates, const Case& c, const std::string& name,
                   const TensorSpec& x, const OpSpec& op, int draws = kDrawsOfArguments) {
  const Step& last = c.steps.back();
  const Input* model = c.FindTensor(name);
  if (op.needs_dtype && !last.dtype) return;
  for (int attempt = 0; attempt < (op.draw ? draws : 1); ++attempt) {
    Draw draw(0, 0, attempt);
    Call call = {.inputs = {x}};
    if (op.draw && !op.draw(draw, call, x.shape.elements() + 1)) continue;
    FillFixedDefaults(op, call.args);
    Case changed = c;
    Step& step = changed.steps.back();
    step = {std::string(op.name), {name}, call.args, last.memory, last.dtype, last.output};
    if (op.needs_memory && !step.memory) step.memory.emplace();
    for (size_t i = 1; i < call.inputs.size() && call.Has(i) && model != nullptr; ++i) {
      step.inputs.push_back(FreshName(changed));
      changed.tensors.push_back(
          {step.inputs.back(), {call.shape(i), x.dtype, x.layout}, model->padding, model->data});
    }
    if (step.inputs.size() == call.inputs.size()) candidates.push_back(std::move(changed));
  }
}

// The last step's output as the only tensor, for a bug in how an output is made or placed. With no
// word from the step, an op tends to place its output as its input is.
void AddCallsOnTheOutput(std::vector<Case>& candidates, const Case& c, const TracedStep& traced,
                         const OpSpec& op) {
  const Step& last = c.steps.back();
  TensorSpec output = traced.inferred->output;
  if (!last.memory && !output.memory.on_host()) {
    output.memory = traced.call.input(0).memory;
    FitShards(output, Shards::kKeep);
  }
  const auto add = [&](const TensorSpec& x, std::optional<MemoryConfig> memory) {
    Case alone = c;
    alone.tensors = {{last.inputs[0], x, 0, {.kind = DataKind::kIndex}}};
    alone.steps = {{.memory = std::move(memory), .output = last.output}};
    if (x.dtype != output.dtype && x.tiled()) alone.steps[0].dtype = output.dtype;
    AddDrawnCalls(candidates, alone, last.inputs[0], x, op);
  };
  add(output, std::nullopt);
  for (const Layout layout : {Layout::kTile, Layout::kRowMajor}) {
    add({output.shape, RowMajorDType(output.dtype), layout}, output.memory);
  }
}

}  // namespace

int64_t RankOf(const OpSpec& op) {
  const std::span<const OpSpec> ops = AllOps();
  const int64_t family = std::ranges::find(ops, op.family, &OpSpec::family) - ops.begin();
  const bool needs_list = std::ranges::any_of(op.args, [](const ArgSpec& arg) {
    return !arg.fallback && (arg.kind == ArgKind::kList || arg.kind > ArgKind::kNewAxis);
  });
  return (2 * family + (needs_list ? 1 : 0)) * std::ssize(ops) + (&op - ops.data());
}

int64_t RankOf(const TracedStep& step) {
  const bool casts_nothing = step.op->needs_dtype && step.call.dtype == step.call.input(0).dtype;
  return RankOf(casts_nothing ? AllOps().back() : *step.op);
}

std::vector<Case> CallsOnTinyTensors(const Case& c) {
  std::vector<Case> candidates;
  if (c.steps.size() > 1) return candidates;
  const std::string& name = c.steps[0].inputs[0];
  const int rank = c.FindTensor(name)->spec.shape.rank();
  for (int two_at = -1; two_at < std::max(rank, 2); ++two_at) {
    Case tiny = c;
    TensorSpec& x = tiny.FindTensor(name)->spec;
    x.shape = Shape(Dims::Filled(two_at < 0 ? rank : std::max(rank, 2), 1));
    if (two_at >= 0) x.shape[two_at] = 2;
    AddDrawnCalls(candidates, tiny, name, x, *FindOp(c.steps[0].op), kDrawsOnTinyTensors);
  }
  return candidates;
}

std::vector<Case> CallsOfPlainerOps(const Case& c, std::span<const std::string_view> ops) {
  const std::vector<TracedStep> traced = Trace(c);
  if (traced.size() < c.steps.size()) return {};
  const TracedStep& last = traced.back();
  std::vector<const OpSpec*> order(ops.size());
  std::ranges::transform(ops, order.begin(), FindOp);
  std::ranges::sort(order, {}, [](const OpSpec* op) { return RankOf(*op); });
  std::vector<Case> candidates;
  if (last.inferred.ok()) AddCallsOnTheOutput(candidates, c, last, *order[0]);
  if (c.steps.size() > 1) AddAllStepsAs(candidates, c, traced, *order[0]);
  for (size_t rank = 0; rank < order.size() && RankOf(*order[rank]) < RankOf(last); ++rank) {
    const OpSpec& op = *order[rank];
    if (rank == 0 || op.family == last.op->family) {
      AddCallOnTheSameInputs(candidates, c, traced, op);
      if (op.inputs.size() < last.call.inputs.size() && op.family == last.op->family) {
        AddCallsOnFewerInputs(candidates, c, traced, op);
      }
    }
    // Of the rows of another table, the first stands for all.
    if (RowsOfOneTable(op, *last.op) || (rank > 0 && RowsOfOneTable(*order[rank - 1], op)))
      continue;
    for (size_t i = 0; i < last.call.inputs.size(); ++i) {
      if (!last.call.Has(i)) continue;
      AddDrawnCalls(candidates, c, c.steps.back().inputs[i], last.call.input(i), op);
    }
    if (last.inferred.ok() && rank > 0 && op.exact) AddCallsOnTheOutput(candidates, c, last, op);
  }
  return candidates;
}

}  // namespace tilefuzz
