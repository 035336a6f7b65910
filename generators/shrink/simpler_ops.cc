#include "generators/shrink/simpler_ops.h"

#include <algorithm>

#include "generators/edits/case_checks.h"

namespace tilefuzz {
namespace {

constexpr int kDrawsOfArguments = 4;
constexpr int kDrawsOnTinyTensors = 24;

const ArgSpec* FindArg(const OpSpec& op, std::string_view name) {
  const auto found = std::ranges::find(op.args, name, &ArgSpec::name);
  return found == op.args.end() ? nullptr : &*found;
}

bool AreCalledAlike(const OpSpec& a, const OpSpec& b) {
  return a.family == b.family && a.inputs.size() == b.inputs.size() &&
         a.needs_dtype == b.needs_dtype && a.needs_memory == b.needs_memory &&
         std::ranges::equal(a.args, b.args, [](const ArgSpec& x, const ArgSpec& y) {
           return x.name == y.name && x.kind == y.kind && x.length == y.length;
         });
}

// Whether `simpler` is `op` with one more spatial axis, as conv2d is conv1d.
bool HasAnAxisMore(const OpSpec& simpler, const OpSpec& op) {
  return std::ranges::any_of(op.args, [&](const ArgSpec& arg) {
    const ArgSpec* other = FindArg(simpler, arg.name);
    return other != nullptr && arg.kind == ArgKind::kInt && other->kind == ArgKind::kList;
  });
}

// The value of an argument as another op takes the one of that name, if it can.
std::optional<ArgValue> ConvertArgument(ArgValue value, const ArgSpec& from, const ArgSpec& to) {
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
      value = ConvertArgument(step.args.Value(arg.name), *old, arg);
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
  for (size_t i = 0; i < to.inputs.size(); ++i) {
    if (!to.inputs[i].optional && (i >= step.inputs.size() || step.inputs[i].empty())) return false;
  }
  return true;
}

// Images get a height of 1 before their length and channels, and kernels before their length.
Edit AddSpatialAxis(const Case& c, const Step& step, const OpSpec& op) {
  Edit edit;
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    const Input* old = c.FindTensor(step.inputs[i]);
    if (old == nullptr || old->spec.shape.rank() != 3) continue;
    Input tensor = *old;
    tensor.spec.shape.dims().Insert(op.input(i).is_parameter ? 2 : 1, 1);
    edit.push_back(AddTensor{tensor});
  }
  return edit;
}

// Each step that has the last step's op becomes a call of `op`, since related calls must change
// together. `steps` are the case's, perhaps with fewer inputs.
std::vector<Edit> CallsOnSameInputs(const Case& c, std::vector<Step> steps,
                                    std::span<const TracedStep> traced, const OpSpec& op) {
  const OpSpec& current = *traced.back().op;
  for (size_t s = 0; s < steps.size(); ++s) {
    if (traced[s].op == &current && !SwitchOp(steps[s], traced[s].call.shape(0), op)) return {};
  }
  if ((op.needs_dtype && !steps.back().dtype) || (op.needs_memory && !steps.back().memory))
    return {};
  const Edit shapes =
      HasAnAxisMore(op, current) ? AddSpatialAxis(c, steps.back(), current) : Edit();
  std::vector<Edit> edits = {shapes + Edit{ReplaceSteps{steps}}};
  // Which of two calls suffers from the other's cached program depends on the op.
  if (steps.size() == 2 && std::ranges::count(steps[1].inputs, steps[0].output) == 0) {
    edits.push_back(shapes + Edit{ReplaceSteps{{steps[1], steps[0]}}});
  }
  return edits;
}

// Calls of different ops can meet in the cache, over a program that both of them use.
Edit AllStepsAs(std::vector<Step> steps, std::span<const TracedStep> traced, const OpSpec& op) {
  for (size_t s = 0; s < steps.size(); ++s) {
    if (!SwitchOp(steps[s], traced[s].call.shape(0), op)) return {};
  }
  return {ReplaceSteps{steps}};
}

// The first input that is left may have to take the output's shape, to make up for the lost one.
std::vector<Edit> CallsOnFewerInputs(const Case& c, std::span<const TracedStep> traced,
                                     const OpSpec& op) {
  const TracedStep& last = traced.back();
  std::vector<Edit> edits;
  for (int64_t input = 0; input < std::ssize(last.call.inputs); ++input) {
    std::vector<Step> steps = c.steps;
    for (Step& step : steps) {
      if (step.op == last.op->name && input < std::ssize(step.inputs))
        step.inputs.erase(step.inputs.begin() + input);
    }
    const auto lacks_first = [](const Step& x) { return x.inputs.empty() || x.inputs[0].empty(); };
    if (std::ranges::any_of(steps, lacks_first)) continue;
    const std::vector<Edit> calls = CallsOnSameInputs(c, steps, traced, op);
    edits = edits + calls;
    const Input* first = c.FindTensor(steps.back().inputs[0]);
    if (first == nullptr || !last.inferred.ok()) continue;
    const CaseField shape = {Part::kShape, static_cast<size_t>(first - c.tensors.data())};
    for (const Edit& call : calls)
      edits.push_back(call + Edit{SetField{shape, last.inferred->output.shape}});
  }
  return edits;
}

// The last of `steps` becomes a call of `op` on `x`, which is a step's output unless it
// `is_tensor`. The op draws the arguments and other inputs, and those get the format and the data
// of `x`.
std::vector<Edit> DrawnCalls(const Case& c, std::vector<Step> steps, const Input& x, bool is_tensor,
                             const OpSpec& op, int draws = kDrawsOfArguments) {
  Step& step = steps.back();
  if (op.needs_dtype && !step.dtype) return {};
  if (op.needs_memory && !step.memory) step.memory.emplace();
  std::vector<Edit> edits;
  for (int attempt = 0; attempt < (op.draw ? draws : 1); ++attempt) {
    Draw draw(0, 0, attempt);
    Call call = {.inputs = {x.spec}};
    if (op.draw && !op.draw(draw, call, x.spec.shape.elements() + 1)) continue;
    FillFixedDefaults(op, call.args);
    while (!call.inputs.back()) call.inputs.pop_back();
    step = {std::string(op.name), {x.name},    call.args,         step.memory,
            step.dtype,           step.output, step.later_outputs};
    Edit edit = is_tensor ? Edit{AddTensor{x}} : Edit();
    for (int i = 1; is_tensor && call.Has(i); ++i) {
      step.inputs.push_back(UnusedName(c, i - 1));
      edit.push_back(AddTensor{
          {step.inputs.back(), {call.shape(i), x.spec.dtype, x.spec.layout}, x.padding, x.data}});
    }
    if (step.inputs.size() == call.inputs.size()) edits.push_back(edit + Edit{ReplaceSteps{steps}});
  }
  return edits;
}

// The last step's output as the only tensor, for a bug in how an output is made or placed. Unless
// the step asks otherwise, an op tends to place its output as its input is.
std::vector<Edit> CallsOnTheOutput(const Case& c, const TracedStep& traced, const OpSpec& op) {
  const Step& last = c.steps.back();
  TensorSpec output = traced.inferred->output;
  if (!last.memory && !output.memory.on_host()) {
    output.memory = traced.call.input(0).memory;
    output.memory = FitShards(output, Shards::kKeep);
  }
  const auto calls_on = [&](const TensorSpec& x, std::optional<MemoryConfig> memory) {
    Step step = {.memory = std::move(memory), .output = last.output};
    if (x.dtype != output.dtype && x.tiled()) step.dtype = output.dtype;
    return DrawnCalls(c, {step}, {last.inputs[0], x, 0, {.kind = DataKind::kIndex}}, true, op);
  };
  const DType dtype = RowMajorDType(output.dtype);
  std::vector<Edit> edits = calls_on(output, std::nullopt) +
                            calls_on({output.shape, dtype, Layout::kTile}, output.memory) +
                            calls_on({output.shape, dtype, Layout::kRowMajor}, output.memory);
  // A move from DRAM to DRAM would do nothing.
  if (!op.needs_memory || output.memory != MemoryConfig()) return edits;
  return edits +
         calls_on({output.shape, output.dtype, output.layout, {Buffer::kL1}}, output.memory);
}

}  // namespace

int64_t OpComplexity(const OpSpec& op) {
  const std::span<const OpSpec> ops = AllOps();
  const int64_t family = std::ranges::find(ops, op.family, &OpSpec::family) - ops.begin();
  const bool needs_list = std::ranges::any_of(op.args, [](const ArgSpec& arg) {
    return !arg.fallback && (arg.kind == ArgKind::kList || arg.kind > ArgKind::kNewAxis);
  });
  return (2 * family + (needs_list ? 1 : 0)) * std::ssize(ops) + static_cast<int64_t>(op.position);
}

int64_t OpComplexity(const TracedStep& step) {
  const bool casts_nothing = step.op->needs_dtype && step.call.dtype == step.call.input(0).dtype;
  return OpComplexity(casts_nothing ? BuiltInOps().back() : *step.op);
}

std::vector<Edit> CallsOnTinyTensors(const Case& c) {
  std::vector<Edit> edits;
  if (c.steps.size() > 1) return edits;
  Input x = *c.FindTensor(c.steps[0].inputs[0]);
  const int rank = x.spec.shape.rank();
  for (int two_at = -1; two_at < std::max(rank, 2); ++two_at) {
    x.spec.shape = Shape(Dims::Filled(two_at < 0 ? rank : std::max(rank, 2), 1));
    if (two_at >= 0) x.spec.shape[two_at] = 2;
    edits = edits + DrawnCalls(c, c.steps, x, true, *FindOp(c.steps[0].op), kDrawsOnTinyTensors);
  }
  return edits;
}

std::vector<Edit> CallsOfSimplerOps(const Case& c, std::span<const std::string_view> ops) {
  const std::vector<TracedStep> traced = Trace(c);
  if (traced.size() < c.steps.size()) return {};
  const TracedStep& last = traced.back();
  std::vector<const OpSpec*> order(ops.size());
  std::ranges::transform(ops, order.begin(), FindOp);
  // Nothing says that described ops share code, unless they are of one family.
  std::erase_if(order, [&](const OpSpec* op) {
    return !op->built_in && (last.op->built_in || op->family != last.op->family);
  });
  if (order.empty()) return {};
  std::ranges::sort(order, {}, [](const OpSpec* op) { return OpComplexity(*op); });
  std::vector<Edit> edits;
  const auto add = [&](std::vector<Edit> more) {
    std::ranges::move(more, std::back_inserter(edits));
  };
  if (last.inferred.ok()) add(CallsOnTheOutput(c, last, *order[0]));
  if (c.steps.size() > 1) add({AllStepsAs(c.steps, traced, *order[0])});
  for (size_t n = 0; n < order.size() && OpComplexity(*order[n]) < OpComplexity(last); ++n) {
    const OpSpec& op = *order[n];
    const bool is_sibling = op.family == last.op->family;
    if (n == 0 || is_sibling) add(CallsOnSameInputs(c, c.steps, traced, op));
    if (is_sibling && op.inputs.size() < last.call.inputs.size())
      add(CallsOnFewerInputs(c, traced, op));
    // Of several ops that take the same inputs and arguments, the first stands for all.
    if (AreCalledAlike(op, *last.op) || (n > 0 && AreCalledAlike(*order[n - 1], op))) continue;
    for (size_t i = 0; i < last.call.inputs.size(); ++i) {
      if (!last.call.Has(i)) continue;
      const std::string& name = c.steps.back().inputs[i];
      const Input* tensor = c.FindTensor(name);
      add(DrawnCalls(c, c.steps, tensor != nullptr ? *tensor : Input{name, last.call.input(i)},
                     tensor != nullptr, op));
    }
    if (last.inferred.ok() && n > 0 && op.exact) add(CallsOnTheOutput(c, last, op));
  }
  return edits;
}

}  // namespace tilefuzz
