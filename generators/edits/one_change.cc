#include "generators/edits/one_change.h"

#include <algorithm>

#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "generators/tensors/draw_tensor.h"

namespace tilefuzz {
namespace {

// For each other value that the part has: on all tensors that have it, and then on each.
std::vector<Edit> SetOnTensors(const Case& c, Part part, const FieldValue& value) {
  std::vector<FieldValue> done = {value};
  std::vector<Edit> edits;
  for (const CaseField& field : FieldsOf(c, part)) {
    const FieldValue old = GetValue(c, field);
    const auto is_old = [&](const FieldValue& x) {
      return ToString(x) == ToString(old);
    };  // Or NaN.
    if (std::ranges::any_of(done, is_old)) continue;
    done.push_back(old);
    Edit all = SetAll(c, part, value);
    std::erase_if(all, [&](const EditAction& x) {
      return !is_old(GetValue(c, std::get<SetField>(x).field));
    });
    edits = edits + AllThenEach(all);
  }
  return edits;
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

int64_t DrawNumber(Draw& draw, const NumberField& number, std::span<const NumberField> numbers,
                   int64_t largest) {
  const int64_t other = draw.OneOf(numbers).value;
  const int64_t value = draw.Weighted<int64_t>(
      {{3, number.value + draw.Among({-2, -1, -1, 1, 1, 2})},
       {3, number.value + draw.Among({-64, -32, -16, 8, 16, 32, 32, 64, 96})},
       {2, number.value * draw.Between(2, 5)},
       {1, number.value / 2},
       {2, other + draw.Among({0, 0, 1, -1})},
       {number.is_h_or_w ? 1 : 8, draw.Between(0, 9)},
       {number.is_h_or_w ? 5 : 1, draw.Size("", std::min<int64_t>(largest, 300))},
       {1, draw.LogBetween(1, largest)}});
  return std::clamp(value, number.least, std::max(largest, 2 * number.value));
}

Edit DrawMemoryOrData(Draw& draw, const Case& c, const Chip& chip) {
  const TracedStep last = Trace(c).back();
  const size_t input = draw.Between(0, std::ssize(c.steps.back().inputs) - 1);
  const Input* tensor = c.FindTensor(c.steps.back().inputs[input]);
  if (tensor == nullptr || !Validity(c, chip).ok()) return {};
  const size_t t = tensor - c.tensors.data();
  if (draw.Percent(40))
    return {SetField{{Part::kMemory, t}, DrawMemory(draw, "", tensor->spec, chip)}};
  if (draw.Percent(30)) {
    return {SetField{{Part::kOutputMemory, c.steps.size() - 1},
                     DrawMemory(draw, "out.", last.inferred->output, chip)}};
  }
  const DType dtype = tensor->spec.dtype;
  return {SetField{{Part::kData, t},
                   DrawData(draw, dtype, last.op->input(input),
                            DefaultData(*last.op, last.call, input), false)},
          SetField{{Part::kPadding, t}, DrawPadding(draw, dtype, false)}};
}

}  // namespace

std::vector<Edit> OtherFormats(const Case& c) {
  std::vector<Edit> edits;
  const auto add = [&](Part part, const FieldValue& value) {
    edits = edits + SetOnTensors(c, part, value);
  };
  const Step& last = c.steps.back();
  const size_t step = c.steps.size() - 1;
  for (const Layout layout : {Layout::kTile, Layout::kRowMajor}) add(Part::kLayout, layout);
  for (const MemoryConfig& interleaved : {MemoryConfig(), MemoryConfig{.buffer = Buffer::kL1}}) {
    add(Part::kMemory, interleaved);
    if (last.memory && *last.memory != interleaved)
      edits.push_back({SetField{{Part::kOutputMemory, step}, interleaved}});
  }
  for (const Orientation orientation : {Orientation::kRowMajor, Orientation::kColMajor}) {
    if (c.tensors[0].spec.memory.sharded()) add(Part::kOrientation, orientation);
  }
  add(Part::kMemory, MemoryConfig{.buffer = Buffer::kHost});
  add(Part::kPadding, 0.0);
  if (last.dtype && !FindOp(last.op)->needs_dtype)
    edits.push_back({SetField{{Part::kOutputDType, step}, Unset()}});
  // Those that lose nothing of the values come first.
  using enum DType;
  for (const DType dtype : IsInteger(c.tensors[0].spec.dtype)
                               ? std::array{kInt32, kUint32, kFloat32, kBfloat16}
                               : std::array{kFloat32, kBfloat16, kBfloat8B, kInt32}) {
    add(Part::kDType, dtype);
  }
  return edits;
}

std::vector<Edit> OtherCalls(const Case& c) {
  std::vector<Edit> edits;
  const std::vector<TracedStep> traced = Trace(c);
  const auto& [op, call, inferred] = traced.back();
  for (const ArgSpec& arg : op->args) {
    if (!call.args.Has(arg.name)) continue;
    for (const ArgValue& value :
         OtherValues(arg, call.args.Value(arg.name), call.shape(0).rank())) {
      if (arg.length > 1 && std::get<Dims>(value).size() != arg.length) continue;
      edits.push_back({SetField{{Part::kArgument, traced.size() - 1, &arg}, value}});
    }
  }
  edits =
      edits + AllThenEach(DropConfigs(c)) + AllThenEach(SetAll(c, Part::kPreallocated, Unset()));
  const int rank = traced.front().call.shape(0).rank();
  if (rank < kMaxRank && c.tensors[0].name == c.steps[0].inputs[0]) {
    for (const int64_t size : {1, 2}) edits.push_back({AddFirstDim{size}});
  }
  for (int axis = 0; axis < rank; ++axis) edits.push_back({DropDim{0, axis}});
  const size_t input = call.inputs.size() - 1;
  if (input > 0 && (op->input(input).optional || (op->variadic && input >= op->inputs.size())))
    edits.push_back({DropInput{traced.size() - 1, input}});
  return edits;
}

Edit DrawOneChange(Draw& draw, const Case& c, const Chip& chip, int64_t largest_dim) {
  const std::vector<NumberField> numbers = NumberFieldsOf(c);
  if (!numbers.empty() && draw.Percent(62)) {
    const NumberField* number = &draw.OneOf(numbers);
    if (!number->is_h_or_w) number = &draw.OneOf(numbers);
    return SetNumber(*number, DrawNumber(draw, *number, numbers, largest_dim));
  }
  if (draw.Percent(40)) return DrawMemoryOrData(draw, c, chip);
  const std::vector<Edit> edits = draw.Percent(60) ? OtherCalls(c) : OtherFormats(c);
  return edits.empty() ? Edit() : draw.OneOf(edits);
}

}  // namespace tilefuzz
