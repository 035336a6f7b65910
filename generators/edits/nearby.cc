#include "generators/edits/nearby.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/tile.h"
#include "features/tensor_features.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/edit.h"
#include "generators/edits/related.h"
#include "generators/tensors/draw_tensor.h"

namespace tilefuzz {
namespace {

// A tensor of the case, as a step that reads it sees it.
struct Operand {
  size_t tensor;
  size_t step;
  size_t input;
  const TensorSpec& spec;
  const InputSpec& role;
};

std::vector<Operand> OperandsOf(const Case& c) {
  std::vector<Operand> operands;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    for (size_t i = 0; i < c.steps[s].inputs.size(); ++i) {
      if (const Input* tensor = c.FindTensor(c.steps[s].inputs[i])) {
        operands.push_back({static_cast<size_t>(tensor - c.tensors.data()), s, i, tensor->spec,
                            FindOp(c.steps[s].op)->input(i)});
      }
    }
  }
  return operands;
}

// A network seldom changes one operand alone, so half the time those that are like it change too.
Edit SetOnAlike(Draw& draw, const Case& c, const Operand& chosen, Part part,
                const FieldValue& value) {
  const bool all = draw.Percent(50);
  Edit edit;
  for (const CaseField& field : FieldsOf(c, part)) {
    const TensorSpec& spec = c.tensors[field.owner].spec;
    const bool alike = spec.dtype == chosen.spec.dtype && spec.layout == chosen.spec.layout &&
                       spec.memory.on_host() == chosen.spec.memory.on_host() &&
                       (part != Part::kMemory || spec.shape == chosen.spec.shape);
    if (field.owner == chosen.tensor || (all && alike)) edit.push_back(SetField{field, value});
  }
  return edit;
}

Edit DrawFormat(Draw& draw, const Case& c, const Operand& chosen, Part part, const Chip& chip) {
  const std::string prefix = InputPrefix(chosen.input);
  FieldValue value = chosen.spec.tiled() ? Layout::kRowMajor : Layout::kTile;
  if (part == Part::kDType) {
    const DTypes same_class = IsInteger(chosen.spec.dtype) ? DTypes::kIndices : DTypes::kFloats;
    value = DrawDType(draw, prefix, draw.Pinned(prefix + "dtype") ? DTypes::kAny : same_class,
                      std::nullopt);
  } else if (part == Part::kMemory) {
    if (chosen.role.is_parameter && !draw.Pinned(prefix + "buffer")) return {};
    value = DrawMemory(draw, prefix, chosen.spec, chip);
  }
  return SetOnAlike(draw, c, chosen, part, value);
}

Edit DrawOutput(Draw& draw, const Case& c, const Chip& chip) {
  TensorSpec output = Trace(c).back().inferred->output;
  const size_t last = c.steps.size() - 1;
  Edit edit;
  if (!IsInteger(output.dtype) && (draw.Pinned("out.dtype") || draw.Percent(25))) {
    const DType dtype = DrawDType(draw, "out.", DTypes::kFloats, std::nullopt);
    output.dtype = output.tiled() ? dtype : RowMajorDType(dtype);
    edit.push_back(SetField{{Part::kOutputDType, last}, output.dtype});
    if (draw.Percent(50)) return edit;
  }
  if (CheckFormat(output).ok())
    edit.push_back(SetField{{Part::kOutputMemory, last}, DrawMemory(draw, "out.", output, chip)});
  return edit;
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

Edit DrawResize(Draw& draw, const Case& c, const Operand& chosen) {
  const Shape& shape = chosen.spec.shape;
  if (shape.rank() == 0) return {};
  // The first dim is the batch, or a conv's output channels. A kernel's size stays as it is.
  const bool first_dim = chosen.role.is_parameter || draw.Percent(20);
  const int axis = first_dim ? 0 : static_cast<int>(draw.Between(0, shape.rank() - 1));
  const std::string feature = InputPrefix(chosen.input) + (axis == shape.rank() - 1 ? "w" : "h");
  const int64_t size = axis >= shape.rank() - 2 && draw.Pinned(feature)
                           ? draw.Size(feature, shape[axis] + kTileSide)
                           : DrawNearbySize(draw, shape[axis]);
  return ResizeAlike(c, shape, axis, size);
}

Case DrawAndApply(Draw& draw, const Case& c, Part part, const Chip& chip) {
  if (part == Part::kOutputMemory) return Apply(c, DrawOutput(draw, c, chip));
  const std::vector<Operand> operands = OperandsOf(c);
  const Operand& chosen = draw.Percent(55) ? operands[0] : draw.OneOf(operands);
  if (part != Part::kShape) return Apply(c, DrawFormat(draw, c, chosen, part, chip));
  const Edit edit = DrawResize(draw, c, chosen);
  return Apply(c, edit, {draw.Among({Shards::kKeep, Shards::kRefit})});
}

// A recorded call has no values, and does not say what earlier ops left in the padding.
Edit DrawContents(Draw& draw, const Case& c, const Case& recorded, bool special_values) {
  const std::vector<TracedStep> traced = Trace(c);
  Edit edit;
  for (const auto& [t, step, input, spec, role] : OperandsOf(c)) {
    auto [name, unused, padding, data] = c.tensors[t];
    const DType was = recorded.FindTensor(name)->spec.dtype;
    if (was != spec.dtype && (IsInteger(was) || IsInteger(spec.dtype))) {
      data = DefaultData(*traced[step].op, traced[step].call, input);
      padding = 0;
    }
    if (data.seeded()) data.seed = draw.Between(0, 999);
    if (PaddedShapeOf(spec).elements() > spec.shape.elements() && draw.Percent(30)) {
      padding = DrawPadding(draw, spec.dtype, special_values);
    }
    edit = edit + Edit{SetField{{Part::kData, t}, data}, SetField{{Part::kPadding, t}, padding}};
  }
  return edit;
}

// Most kernels are compiled for a number of tiles, and are told the rest when they run.
Edit DrawResizing(Draw& draw, const Case& c, Resizing resizing) {
  const std::vector<Operand> operands = OperandsOf(c);
  const Shape& shape = (draw.Percent(70) ? operands[0] : draw.OneOf(operands)).spec.shape;
  const int rank = shape.rank();
  if (resizing == Resizing::kArguments) return DrawOtherArguments(draw, c, EffortOf(c));
  if (resizing == Resizing::kOuterDims || rank == 0) {
    if (rank < 3 || draw.Percent(20)) {
      const bool can_grow = c.tensors[0].spec.shape.rank() < kMaxRank;
      return can_grow ? Edit{AddFirstDim{draw.Between(1, 3)}} : Edit();
    }
    const int axis = static_cast<int>(draw.Between(0, rank - 3));
    return ResizeAlike(c, shape, axis, draw.LogBetween(1, 2 * shape[axis] + 3));
  }
  const int axis = static_cast<int>(draw.Between(std::max(rank - 2, 0), rank - 1));
  const int64_t tiles = TilesFor(shape[axis]);
  const int64_t new_tiles =
      resizing == Resizing::kWithinTiles ? tiles : draw.LogBetween(1, 3 * tiles + 2);
  return ResizeAlike(c, shape, axis, (new_tiles - 1) * kTileSide + draw.Size("", kTileSide));
}

// The range of such data may depend on the sizes and the arguments.
Edit DefaultDataWhereRequired(const Case& c) {
  const std::vector<TracedStep> traced = Trace(c);
  Edit edit;
  for (const Operand& x : OperandsOf(c)) {
    if (!x.role.requires_default_data) continue;
    const TracedStep& step = traced[x.step];
    edit.push_back(SetField{{Part::kData, x.tensor}, DefaultData(*step.op, step.call, x.input)});
  }
  return edit;
}

}  // namespace

Edit ResizeAlike(const Case& c, const Shape& shape, int axis, int64_t size) {
  Edit edit;
  for (const CaseField& field : FieldsOf(c, Part::kArgument)) {
    const ArgSpec& arg = *field.argument;
    const Step& step = c.steps[field.owner];
    const Input* first = c.FindTensor(step.inputs[0]);
    if (first == nullptr || first->spec.shape != shape || shape[axis] <= 1) continue;
    if (!HoldsSizes(arg) || arg.length > 0 || !step.args.Has(arg.name)) continue;
    Dims list = step.args.List(arg.name);
    const bool per_axis = arg.kind == ArgKind::kPerAxis && axis < list.size();
    int64_t* entry = per_axis ? &list[axis] : std::ranges::find(list, shape[axis]);
    if (entry != list.end() && *entry == shape[axis]) *entry = size;
    edit.push_back(SetField{field, ArgValue(list)});
  }
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    if (c.tensors[t].spec.shape == shape)
      edit.push_back(SetField{{Part::kShape, t, nullptr, axis}, size});
  }
  return edit;
}

Case DrawNearby(Draw& draw, const Case& call, const Chip& chip, bool special_values, bool resizes) {
  using enum Part;
  std::vector<Part> parts(draw.Weighted<int>({{45, 1}, {35, 2}, {15, 3}, {5, 5}}));
  for (Part& part : parts) {
    part = draw.Weighted<Part>({{resizes ? 28 : 0, kShape},
                                {22, kDType},
                                {12, kLayout},
                                {26, kMemory},
                                {12, kOutputMemory}});
  }
  std::ranges::sort(parts);  // Shards are then drawn for the final shape and layout.
  Case c = call;
  const auto is_inferred = [&] { return Trace(c).back().inferred.ok(); };
  for (const Part part : parts) {
    if (is_inferred()) c = DrawAndApply(draw, c, part, chip);
  }
  return is_inferred() ? Apply(c, DrawContents(draw, c, call, special_values)) : c;
}

Case DrawResizedCall(Draw& draw, const Case& call, Resizing resizing, bool special_values) {
  Case c = Apply(call, DrawResizing(draw, call, resizing), {Shards::kKeep});
  if (!Trace(c).back().inferred.ok()) return c;
  c = Apply(c, DefaultDataWhereRequired(c));
  return Apply(c, DrawContents(draw, c, call, special_values));
}

Case WithLargestDimHalved(Case c) {
  const auto elements = [](const Input& tensor) { return tensor.spec.shape.elements(); };
  const Input largest = std::ranges::max(c.tensors, {}, elements);
  // If the op's repair restores the dim to match its first input, that input is halved instead.
  for (const Input& tensor : {largest, *c.FindTensor(c.steps[0].inputs[0])}) {
    const Shape& shape = tensor.spec.shape;
    if (shape.rank() == 0) continue;
    const int axis =
        static_cast<int>(std::ranges::max_element(shape.dims()) - shape.dims().begin());
    const int64_t size = shape[axis];
    const int64_t half =
        size < 2 * kTileSide ? CeilDiv(size, 2) : size - size / (2 * kTileSide) * kTileSide;
    c = Apply(c, ResizeAlike(c, shape, axis, half), {.calls = Calls::kRepair});
    const Input* resized = c.FindTensor(tensor.name);
    if (resized == nullptr || resized->spec.shape != shape) break;
  }
  return c;
}

std::string DescribeDifferences(const Case& before, const Case& after) {
  std::vector<std::string> changes;
  for (const Part part : {Part::kShape, Part::kDType, Part::kLayout, Part::kMemory, Part::kPadding,
                          Part::kArgument, Part::kOutputDType, Part::kOutputMemory}) {
    for (const CaseField& field : FieldsOf(after, part)) {
      CaseField old = field;
      std::string name;
      if (part < Part::kArgument) {
        name = after.tensors[field.owner].name;
        old.owner = before.FindTensor(name) - before.tensors.data();
      } else {
        name =
            part == Part::kArgument ? after.steps[field.owner].op : after.steps[field.owner].output;
      }
      const std::string from = ToString(GetValue(before, old));
      const std::string to = ToString(GetValue(after, field));
      const std::string feature = NameOf(after, field);
      if (from != to)
        changes.push_back(
            Cat(name, ".", feature.substr(feature.rfind('.') + 1), " ", from, " -> ", to));
    }
  }
  return Join(changes, "; ");
}

}  // namespace tilefuzz
