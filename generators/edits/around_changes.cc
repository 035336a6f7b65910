#include "generators/edits/around_changes.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/tile.h"
#include "features/tensor_features.h"
#include "generators/edits/edit.h"
#include "generators/tensors/draw_tensor.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

// A tensor of the case, as a step that reads it sees it.
struct Operand {
  Input& tensor;
  const InputSpec& role;
  std::string prefix;  // Of its features.
};

std::vector<Operand> OperandsOf(Case& c) {
  std::vector<Operand> operands;
  for (const Step& step : c.steps) {
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      Input* tensor = c.FindTensor(step.inputs[i]);
      if (tensor == nullptr) continue;
      operands.push_back({*tensor, FindOp(step.op)->input(i), InputPrefix(i)});
    }
  }
  return operands;
}

Operand DrawOperand(Draw& draw, Case& c) {
  const std::vector<Operand> operands = OperandsOf(c);
  return operands[draw.Percent(55) ? 0 : draw.Between(0, std::ssize(operands) - 1)];
}

// A model seldom changes one operand alone, so half the time the change is made to all alike.
void ChangeAlike(Draw& draw, Case& c, const Operand& chosen,
                 const std::function<void(TensorSpec&)>& change) {
  const Case before = c;
  const TensorSpec was = chosen.tensor.spec;
  const bool all = draw.Percent(50);
  for (Input& tensor : c.tensors) {
    const bool alike = tensor.spec.dtype == was.dtype && tensor.spec.layout == was.layout &&
                       tensor.spec.memory.on_host() == was.memory.on_host();
    if (&tensor == &chosen.tensor || (all && alike)) change(tensor.spec);
  }
  RepairTensors(c, before, Shards::kRefit);
}

void ChangeDType(Draw& draw, Case& c) {
  const Operand chosen = DrawOperand(draw, c);
  DTypes allowed = IsInteger(chosen.tensor.spec.dtype) ? DTypes::kIndices : DTypes::kFloats;
  if (draw.Pinned(chosen.prefix + "dtype")) allowed = DTypes::kAny;
  const DType dtype = DrawDType(draw, chosen.prefix, allowed, std::nullopt);
  ChangeAlike(draw, c, chosen, [&](TensorSpec& spec) {
    spec.dtype = dtype;
    if (IsBlockFloat(dtype)) spec.layout = Layout::kTile;
  });
}

void ChangeLayout(Draw& draw, Case& c) {
  ChangeAlike(draw, c, DrawOperand(draw, c), [](TensorSpec& spec) {
    spec.layout = spec.tiled() ? Layout::kRowMajor : Layout::kTile;
    spec.dtype = RowMajorDType(spec.dtype);
  });
}

void ChangeMemory(Draw& draw, Case& c, const Chip& chip) {
  const Operand chosen = DrawOperand(draw, c);
  if (chosen.role.is_parameter && !draw.Pinned(chosen.prefix + "buffer")) return;
  const Shape shape = chosen.tensor.spec.shape;
  const MemoryConfig memory = DrawMemory(draw, chosen.prefix, chosen.tensor.spec, chip);
  ChangeAlike(draw, c, chosen, [&](TensorSpec& spec) {
    if (spec.shape == shape) spec.memory = memory;
  });
}

void ChangeOutput(Draw& draw, Case& c, const Chip& chip) {
  const TracedStep last = Trace(c).back();
  Step& step = c.steps.back();
  TensorSpec output = last.inferred->output;
  if (!IsInteger(output.dtype) && (draw.Pinned("out.dtype") || draw.Percent(25))) {
    const DType dtype = DrawDType(draw, "out.", DTypes::kFloats, std::nullopt);
    step.dtype = output.dtype = output.tiled() ? dtype : RowMajorDType(dtype);
    if (draw.Percent(50)) return;
  }
  if (CheckFormat(output).ok()) step.memory = DrawMemory(draw, "out.", output, chip);
}

// An argument that spells out the old size, such as a reshape's shape or a slice's end, follows it.
void ResizeArgs(Step& step, const Shape& shape, int axis, int64_t size) {
  for (const ArgSpec& arg : FindOp(step.op)->args) {
    const bool holds_sizes = arg.kind == ArgKind::kList || arg.kind == ArgKind::kPerAxis;
    if (!holds_sizes || arg.length > 0 || !step.args.Has(arg.name)) continue;
    Dims list = step.args.List(arg.name);
    const bool per_axis = arg.kind == ArgKind::kPerAxis && axis < list.size();
    int64_t* entry = per_axis ? &list[axis] : std::ranges::find(list, shape[axis]);
    if (entry != list.end() && *entry == shape[axis]) *entry = size;
    step.args.Set(arg.name, list);
  }
}

// Of every tensor that has this shape. The ops then fit their other inputs.
void Resize(Case& c, Shape shape, int axis, int64_t size, Shards shards) {
  const Case before = c;
  for (Step& step : c.steps) {
    const Input* first = c.FindTensor(step.inputs[0]);
    if (first != nullptr && first->spec.shape == shape && shape[axis] > 1) {
      ResizeArgs(step, shape, axis, size);
    }
  }
  for (Input& tensor : c.tensors) {
    if (tensor.spec.shape == shape) tensor.spec.shape[axis] = size;
  }
  Repair(c, before, shards);
}

int64_t DrawNearbySize(Draw& draw, int64_t size) {
  if (size <= 1) return draw.Among({2, 2, 3, 4, 8, 16, 32, 33});
  const int64_t edge = RoundUp(size, kTileSide) - draw.Among<int64_t>({0, kTileSide});
  const int64_t nearby = draw.Weighted<int64_t>({{20, size - 1},
                                                 {20, size + 1},
                                                 {25, edge + draw.Between(-1, 1)},
                                                 {8, size + kTileSide},
                                                 {12, size * 2},
                                                 {10, size / 2},
                                                 {5, 1}});
  return std::clamp<int64_t>(nearby, 1, kMaxDim);
}

void ChangeSize(Draw& draw, Case& c) {
  const Operand chosen = DrawOperand(draw, c);
  Shape shape = chosen.tensor.spec.shape;
  if (shape.rank() == 0) return;
  // The first dim is the batch, or a conv's output channels; a kernel's size is not to be touched.
  const bool first_dim = chosen.role.is_parameter || draw.Percent(20);
  const int axis = first_dim ? 0 : static_cast<int>(draw.Between(0, shape.rank() - 1));
  const std::string feature = chosen.prefix + (axis == shape.rank() - 1 ? "w" : "h");
  const int64_t size = axis >= shape.rank() - 2 && draw.Pinned(feature)
                           ? draw.Size(feature, shape[axis] + kTileSide)
                           : DrawNearbySize(draw, shape[axis]);
  Shape resized = shape;
  resized[axis] = size;
  if (!CheckShapeLimits(resized).ok()) return;
  Resize(c, shape, axis, size, draw.Among({Shards::kKeep, Shards::kRefit}));
}

bool IsInferred(const Case& c) { return Trace(c).back().inferred.ok(); }

// The values are no part of a recorded call, and neither is what earlier ops left in the padding.
void RedrawContents(Draw& draw, Case& c, const Case& before, bool special_values) {
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = 0; s < c.steps.size(); ++s) {
    for (size_t i = 0; i < c.steps[s].inputs.size(); ++i) {
      Input* tensor = c.FindTensor(c.steps[s].inputs[i]);
      if (tensor == nullptr) continue;
      const TensorSpec& spec = tensor->spec;
      const DType was = before.FindTensor(tensor->name)->spec.dtype;
      if (was != spec.dtype && (IsInteger(was) || IsInteger(spec.dtype))) {
        tensor->data = DefaultData(*traced[s].op, traced[s].call, i);
        tensor->padding = 0;
      }
      if (tensor->data.seeded()) tensor->data.seed = draw.Between(0, 999);
      if (PaddedShapeOf(spec).elements() > spec.shape.elements() && draw.Percent(30)) {
        tensor->padding = DrawPadding(draw, spec.dtype, special_values);
      }
    }
  }
}

template <typename T>
std::string Spelled(const T& value) {
  return Cat(value);
}

template <typename T>
std::string Spelled(const std::optional<T>& value) {
  return value ? Cat(*value) : "the op's choice";
}

}  // namespace

void DrawChanges(Draw& draw, Case& c, const Chip& chip, bool special_values) {
  // In the order in which they are made, so that shards are drawn for the final shape and layout.
  enum Change : uint8_t { kSize, kDType, kLayout, kMemory, kOutput };
  std::vector<Change> changes(draw.Weighted<int>({{45, 1}, {35, 2}, {15, 3}, {5, 5}}));
  for (Change& change : changes) {
    change = draw.Weighted<Change>(
        {{28, kSize}, {22, kDType}, {12, kLayout}, {26, kMemory}, {12, kOutput}});
  }
  std::ranges::sort(changes);
  const Case before = c;
  for (const Change change : changes) {
    if (!IsInferred(c)) return;
    if (change == kSize) ChangeSize(draw, c);
    if (change == kDType) ChangeDType(draw, c);
    if (change == kLayout) ChangeLayout(draw, c);
    if (change == kMemory) ChangeMemory(draw, c, chip);
    if (change == kOutput) ChangeOutput(draw, c, chip);
  }
  if (IsInferred(c)) RedrawContents(draw, c, before, special_values);
}

void HalveLargestDim(Case& c) {
  const auto elements = [](const Input& tensor) { return tensor.spec.shape.elements(); };
  const Input largest = std::ranges::max(c.tensors, {}, elements);
  // An op puts back a dim that has to match its first input, and then it is that input's turn.
  for (const Input& tensor : {largest, *c.FindTensor(c.steps[0].inputs[0])}) {
    const Shape& shape = tensor.spec.shape;
    if (shape.rank() == 0) continue;
    const int axis =
        static_cast<int>(std::ranges::max_element(shape.dims()) - shape.dims().begin());
    const int64_t size = shape[axis];
    const int64_t half =
        size < 2 * kTileSide ? CeilDiv(size, 2) : size - size / (2 * kTileSide) * kTileSide;
    Resize(c, shape, axis, half, Shards::kRefit);
    const Input* resized = c.FindTensor(tensor.name);
    if (resized == nullptr || resized->spec.shape != shape) return;
  }
}

std::string DescribeChanges(const Case& before, const Case& after) {
  std::vector<std::string> changes;
  const auto compare = [&](const std::string& name, std::string_view part, const auto& was,
                           const auto& is) {
    const std::string from = Spelled(was);
    const std::string to = Spelled(is);
    if (from != to) changes.push_back(Cat(name, ".", part, " ", from, " -> ", to));
  };
  for (const Input& is : after.tensors) {
    const Input& was = *before.FindTensor(is.name);
    compare(is.name, "shape", was.spec.shape, is.spec.shape);
    compare(is.name, "dtype", was.spec.dtype, is.spec.dtype);
    compare(is.name, "layout", was.spec.layout, is.spec.layout);
    compare(is.name, "memory", was.spec.memory, is.spec.memory);
    compare(is.name, "padding", was.padding, is.padding);
  }
  for (size_t s = 0; s < after.steps.size(); ++s) {
    const Step& was = before.steps[s];
    const Step& is = after.steps[s];
    for (const auto& [name, value] : is.args.map()) {
      compare(is.op, name, was.args.Has(name) ? was.args.Value(name) : ArgValue(), value);
    }
    compare(is.output, "dtype", was.dtype, is.dtype);
    compare(is.output, "memory", was.memory, is.memory);
  }
  return Join(changes, "; ");
}

}  // namespace tilefuzz
