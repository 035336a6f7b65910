#include "generators/edits/vary.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/tile.h"
#include "features/tensor_features.h"
#include "generators/edits/edit.h"
#include "generators/tensors/draw_tensor.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

Case Repaired(Case changed, const Case& before, Shards shards) {
  // If the call was invalid, that may be the point.
  (Trace(before).back().inferred.ok() ? Repair : RepairTensors)(changed, before, shards);
  return changed;
}

// That of the tensor's features; or its name, if the last step does not read it.
std::string PrefixOf(const Case& c, const Input& tensor) {
  const std::vector<std::string>& inputs = c.steps.back().inputs;
  const auto input = std::ranges::find(inputs, tensor.name);
  if (input == inputs.end()) return Cat(tensor.name, ".");
  return InputPrefix(input - inputs.begin());
}

void AddTensorKnobs(std::vector<Knob>& knobs, const Case& c, size_t t) {
  const TensorSpec& spec = c.tensors[t].spec;
  const std::string prefix = PrefixOf(c, c.tensors[t]);
  const int rank = spec.shape.rank();
  for (int axis = rank - 1; axis >= 0; --axis) {
    const bool is_tiled_dim = axis >= rank - 2;
    const std::string name =
        is_tiled_dim ? (axis == rank - 1 ? "w" : "h") : Cat("shape[", axis, "]");
    knobs.push_back({prefix + name, spec.shape[axis], 1, is_tiled_dim,
                     [=](Case& to, int64_t size) { to.tensors[t].spec.shape[axis] = size; }});
  }
  for (int side = -1; side >= -std::min(spec.memory.shard_shape.size(), 2); --side) {
    knobs.push_back(
        {prefix + (side == -1 ? "shard_w" : "shard_h"), spec.memory.shard_shape[side], 1, false,
         [=](Case& to, int64_t size) { to.tensors[t].spec.memory.shard_shape[side] = size; }});
  }
}

// The whole numbers in an argument, in the order in which an expression indexes them.
std::vector<int64_t*> NumbersIn(ArgValue& value) {
  std::vector<int64_t*> numbers;
  if (auto* number = std::get_if<int64_t>(&value)) numbers.push_back(number);
  if (auto* list = std::get_if<Dims>(&value)) {
    for (int64_t& entry : *list) numbers.push_back(&entry);
  }
  if (auto* pairs = std::get_if<Pairs>(&value)) {
    for (auto& [before, after] : *pairs) numbers.insert(numbers.end(), {&before, &after});
  }
  return numbers;
}

bool NamesAxes(const ArgSpec& arg) {
  return arg.kind == ArgKind::kAxis || arg.kind == ArgKind::kNewAxis || arg.kind == ArgKind::kAxes;
}

std::string InPlaceOf(std::string_view feature, const auto& now, const auto& before) {
  return Cat(feature, " ", now, " in place of ", before);
}

// Sets one part of the tensors that agree in it, since ops often need them alike, and then of each.
template <typename Part, typename Value>
void AddFormats(std::vector<Variant>& variants, const Case& c, std::string_view feature, Part part,
                const Value& value) {
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Value& old = part(c.tensors[t]);
    if (old == value) continue;
    const auto agrees = [&](const Input& tensor) { return part(tensor) == old; };
    if (std::ranges::count_if(c.tensors, agrees) > 1 &&
        std::ranges::none_of(std::span(c.tensors).first(t), agrees)) {
      Case all = c;
      for (Input& tensor : all.tensors) {
        if (agrees(tensor)) part(tensor) = value;
      }
      variants.push_back({Repaired(std::move(all), c, Shards::kRefit),
                          InPlaceOf(feature, value, old) + ", in every such input"});
    }
    Case one = c;
    part(one.tensors[t]) = value;
    variants.push_back({Repaired(std::move(one), c, Shards::kRefit),
                        InPlaceOf(Cat(PrefixOf(c, c.tensors[t]), feature), value, old)});
  }
}

void AddPlacements(std::vector<Variant>& variants, const Case& c) {
  const auto memory = [](auto& tensor) -> auto& { return tensor.spec.memory; };
  const Step& last = c.steps.back();
  for (const MemoryConfig& plain : {MemoryConfig(), MemoryConfig{.buffer = Buffer::kL1}}) {
    AddFormats(variants, c, "memory", memory, plain);
    if (!last.memory || *last.memory == plain) continue;
    variants.push_back({c, InPlaceOf("out.memory", plain, *last.memory)});
    variants.back().c.steps.back().memory = plain;
  }
  for (const Orientation orientation : {Orientation::kRowMajor, Orientation::kColMajor}) {
    if (!c.tensors[0].spec.memory.sharded()) break;
    AddFormats(
        variants, c, "orientation", [&](auto& x) -> auto& { return memory(x).orientation; },
        orientation);
  }
  AddFormats(variants, c, "memory", memory, MemoryConfig{.buffer = Buffer::kHost});
}

std::vector<ArgValue> OtherValues(const ArgSpec& arg, const ArgValue& value, int rank) {
  std::vector<ArgValue> values;
  if (arg.kind == ArgKind::kBool) values = {false, true};
  if (arg.kind == ArgKind::kNumber) values = {0.0, 1.0, -1.5};
  for (const std::string_view word : arg.words) values.emplace_back(std::string(word));
  for (int64_t axis = rank - 1; axis >= 0 && NamesAxes(arg); --axis) {
    if (arg.kind != ArgKind::kAxes) {
      values.emplace_back(axis);
    } else if (const Dims* axes = std::get_if<Dims>(&value); axes && axes->size() > 1) {
      Dims moved = *axes;
      for (int64_t& entry : moved) {
        if (entry == axis || entry == axis - rank) entry = (*axes)[0];
      }
      moved[0] = axis;
      values.insert(values.end(), {moved, Dims{axis}});
    } else {
      values.emplace_back(Dims{axis});
    }
  }
  std::erase(values, value);
  return values;
}

// A new first dim, for the first input and for the arguments that have an entry for each dim.
Case WithLeadingDim(const Case& c, int64_t size) {
  Case changed = c;
  changed.tensors[0].spec.shape.dims().Insert(0, size);
  const TracedStep first = Trace(c).front();
  for (const ArgSpec& arg : first.op->args) {
    if (!changed.steps[0].args.Has(arg.name)) continue;
    ArgValue& value = changed.steps[0].args.map().find(arg.name)->second;
    if (auto* pairs = std::get_if<Pairs>(&value)) pairs->insert(pairs->begin(), {0, 0});
    for (int64_t* axis : NumbersIn(value)) *axis += NamesAxes(arg) && *axis >= 0 ? 1 : 0;
  }
  return Repaired(std::move(changed), c, Shards::kRefit);
}

int64_t DrawValue(Draw& draw, const Knob& knob, std::span<const Knob> knobs, int64_t largest) {
  const int64_t other = knobs[draw.Between(0, std::ssize(knobs) - 1)].value;
  const int64_t value = draw.Weighted<int64_t>(
      {{3, knob.value + draw.Among({-2, -1, -1, 1, 1, 2})},
       {3, knob.value + draw.Among({-64, -32, -16, 8, 16, 32, 32, 64, 96})},
       {2, knob.value * draw.Between(2, 5)},
       {1, knob.value / 2},
       {2, other + draw.Among({0, 0, 1, -1})},
       {knob.is_tiled_dim ? 1 : 8, draw.Between(0, 9)},
       {knob.is_tiled_dim ? 5 : 1, draw.Size("", std::min<int64_t>(largest, 300))},
       {1, draw.LogBetween(1, largest)}});
  return std::clamp(value, knob.least, std::max(largest, 2 * knob.value));
}

Case Redrawn(Draw& draw, Case c, const Chip& chip) {
  const TracedStep last = Trace(c).back();
  const size_t input = draw.Between(0, std::ssize(c.steps.back().inputs) - 1);
  Input* tensor = c.FindTensor(c.steps.back().inputs[input]);
  if (tensor == nullptr || !last.inferred.ok() || !Validity(c, chip).ok()) return c;
  const DType dtype = tensor->spec.dtype;
  if (draw.Percent(40)) {
    tensor->spec.memory = DrawMemory(draw, "", tensor->spec, chip);
  } else if (draw.Percent(30)) {
    c.steps.back().memory = DrawMemory(draw, "out.", last.inferred->output, chip);
  } else {
    tensor->data = DrawData(draw, dtype, last.op->input(input),
                            DefaultData(*last.op, last.call, input), false);
    tensor->padding = DrawPadding(draw, dtype, false);
  }
  return c;
}

template <typename T>
const T& DrawOneOf(Draw& draw, const std::vector<T>& options) {
  return options[draw.Between(0, std::ssize(options) - 1)];
}

}  // namespace

std::vector<Knob> KnobsOf(const Case& c) {
  std::vector<Knob> knobs;
  for (size_t t = 0; t < c.tensors.size(); ++t) AddTensorKnobs(knobs, c, t);
  for (const ArgSpec& arg : FindOp(c.steps.back().op)->args) {
    if (NamesAxes(arg) || !c.steps.back().args.Has(arg.name)) continue;
    ArgValue value = c.steps.back().args.Value(arg.name);
    const std::vector<int64_t*> numbers = NumbersIn(value);
    for (size_t i = 0; i < numbers.size(); ++i) {
      const auto set = [i, name = arg.name](Case& to, int64_t number) {
        *NumbersIn(to.steps.back().args.map().find(name)->second)[i] = number;
      };
      knobs.push_back({Cat("args.", arg.name, arg.kind == ArgKind::kInt ? "" : Cat("[", i, "]")),
                       *numbers[i], 0, false, set});
    }
  }
  return knobs;
}

Case Turned(const Case& c, const Knob& knob, int64_t value) {
  Case changed = c;
  knob.set(changed, std::min(value, kMaxDim));
  const auto is_sane = [](const Input& x) { return CheckShapeLimits(x.spec.shape).ok(); };
  if (!std::ranges::all_of(changed.tensors, is_sane)) return c;
  return Repaired(std::move(changed), c, Shards::kRefit);
}

std::vector<Variant> OtherFormats(const Case& c) {
  std::vector<Variant> variants;
  for (const Layout layout : {Layout::kTile, Layout::kRowMajor}) {
    AddFormats(
        variants, c, "layout", [](auto& tensor) -> auto& { return tensor.spec.layout; }, layout);
  }
  AddPlacements(variants, c);
  AddFormats(
      variants, c, "padding", [](auto& tensor) -> auto& { return tensor.padding; }, 0.0);
  if (const Step& last = c.steps.back(); last.dtype && !FindOp(last.op)->needs_dtype) {
    variants.push_back({c, Cat("the op's own output dtype in place of ", *last.dtype)});
    variants.back().c.steps.back().dtype.reset();
  }
  // Those that lose nothing of the values come first.
  const bool is_integer = IsInteger(c.tensors[0].spec.dtype);
  for (const DType dtype : {is_integer ? DType::kInt32 : DType::kFloat32,
                            is_integer ? DType::kUint32 : DType::kBfloat16,
                            is_integer ? DType::kFloat32 : DType::kBfloat8B,
                            is_integer ? DType::kBfloat16 : DType::kInt32}) {
    AddFormats(
        variants, c, "dtype", [](auto& tensor) -> auto& { return tensor.spec.dtype; }, dtype);
  }
  return variants;
}

std::vector<Variant> OtherCalls(const Case& c) {
  std::vector<Variant> variants;
  const std::vector<TracedStep> traced = Trace(c);
  const auto add = [&](const Case& changed, std::string change) {
    variants.push_back({Repaired(changed, c, Shards::kRefit), std::move(change)});
  };
  const TracedStep& last = traced.back();
  for (const ArgSpec& arg : last.op->args) {
    if (!last.call.args.Has(arg.name)) continue;
    const ArgValue& old = last.call.args.Value(arg.name);
    for (const ArgValue& value : OtherValues(arg, old, last.call.shape(0).rank())) {
      if (arg.length > 1 && std::get<Dims>(value).size() != arg.length) continue;
      Case changed = c;
      changed.steps[traced.size() - 1].args.Set(arg.name, value);
      add(changed, InPlaceOf(Cat("args.", arg.name), value, old));
    }
  }
  const TracedStep& first = traced.front();
  const Shape& shape = first.call.shape(0);
  for (const int64_t size : {1, 2}) {
    if (shape.rank() == kMaxRank || c.tensors[0].name != c.steps[0].inputs[0]) break;
    variants.push_back({WithLeadingDim(c, size), Cat("a new first dim of ", size)});
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    Call call = first.call;
    DropAxis(call, *first.op, axis);
    Case changed = c;
    ApplyCall(changed, 0, call);
    add(changed, Cat("dim ", axis, " of ", shape, " dropped"));
  }
  const size_t input = c.steps.back().inputs.size() - 1;
  if (input > 0 && (FindOp(c.steps.back().op)->input(input).optional || last.op->variadic)) {
    Case changed = c;
    std::vector<std::string>& inputs = changed.steps.back().inputs;
    inputs.pop_back();
    while (inputs.back().empty()) inputs.pop_back();
    add(changed, Cat("no input ", input));
  }
  return variants;
}

int64_t EffortOf(const Case& c) {
  int64_t effort = 0;
  const auto add = [&](const Shape& shape) {
    effort =
        std::max({effort, shape.elements(), PaddedShapeOf({shape}).elements() / kPaddedPerElement});
  };
  for (const Input& tensor : c.tensors) add(tensor.spec.shape);
  for (const TracedStep& step : Trace(c)) {
    if (!step.inferred.ok()) break;
    add(step.inferred->output.shape);
    effort = std::max(effort, step.inferred->work / kWorkPerElement);
  }
  return effort;
}

Case VaryOne(Draw& draw, const Case& c, const Chip& chip, int64_t largest_dim) {
  const std::vector<Knob> knobs = KnobsOf(c);
  if (!knobs.empty() && draw.Percent(62)) {
    const Knob* knob = &DrawOneOf(draw, knobs);
    if (!knob->is_tiled_dim) knob = &DrawOneOf(draw, knobs);
    return Turned(c, *knob, DrawValue(draw, *knob, knobs, largest_dim));
  }
  if (draw.Percent(40)) return Redrawn(draw, c, chip);
  const std::vector<Variant> variants = draw.Percent(60) ? OtherCalls(c) : OtherFormats(c);
  return variants.empty() ? c : DrawOneOf(draw, variants).c;
}

}  // namespace tilefuzz
