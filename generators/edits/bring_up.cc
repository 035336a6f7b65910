#include "generators/edits/bring_up.h"

#include <algorithm>
#include <set>

#include "core/tensor/tile.h"
#include "generators/edits/nearby.h"

namespace tilefuzz {
namespace {

const Input& FirstInputOf(const Case& call) { return *call.FindTensor(call.steps[0].inputs[0]); }

int LargestDivisor(int64_t number, int most) {
  while (most > 1 && number % most != 0) --most;
  return most;
}

Case SetOnInputsLikeFirst(const Case& call, Part part, const FieldValue& value) {
  const TensorSpec& first = FirstInputOf(call).spec;
  Edit edit;
  for (const CaseField& field : FieldsOf(call, part)) {
    const TensorSpec& spec = call.tensors[field.owner].spec;
    const bool is_alike = part == Part::kMemory
                              ? spec == first
                              : spec.dtype == first.dtype && spec.layout == first.layout &&
                                    spec.memory.on_host() == first.memory.on_host();
    if (is_alike) edit.push_back(SetField{field, value});
  }
  return Apply(call, edit);
}

}  // namespace

MemoryConfig EvenShards(const TensorSpec& spec, Strategy strategy, const Chip& chip) {
  const PaddedShape padded = PaddedShapeOf({spec.shape, spec.dtype, spec.layout});
  const int64_t rows = padded.rows() / (spec.tiled() ? kTileSide : 1);
  const int64_t columns = padded.width() % kTileSide == 0 ? padded.width() / kTileSide : 1;
  const bool is_block = strategy == Strategy::kBlock;
  const int down =
      strategy == Strategy::kWidth ? 1 : LargestDivisor(rows, is_block ? chip.rows : chip.cores());
  const int across = strategy == Strategy::kHeight
                         ? 1
                         : LargestDivisor(columns, is_block ? chip.columns : chip.cores());
  return {Buffer::kL1, strategy,
          is_block ? Grid{{0, 0, across - 1, down - 1}} : FirstCores(down * across, chip.columns),
          Dims{padded.rows() / down, padded.width() / across}};
}

std::vector<int64_t> SizesToTry(int64_t size) {
  if (size <= 1) return {2, 3, 4, 8, 32, 33};
  const std::set<int64_t> sizes = {1, size / 2, size - 1, size + 1, 2 * size, 4 * size};
  return {sizes.begin(), sizes.end()};
}

std::vector<VariedCall> OtherSizesOfCall(const Case& call) {
  std::vector<VariedCall> changes;
  const Shape& shape = FirstInputOf(call).spec.shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis > 0 && shape[axis] == 1) continue;
    for (const int64_t size : SizesToTry(shape[axis])) {
      Case c = Apply(call, ResizeAlike(call, shape, axis, size));
      const Shape& resized = FirstInputOf(c).spec.shape;
      if (resized.rank() == shape.rank() && resized[axis] == size)
        changes.push_back({Cat("dim ", axis), Cat(size), std::move(c)});
    }
  }
  return changes;
}

std::vector<VariedCall> OtherPlacementsOfCall(const Case& call, const Chip& chip) {
  std::vector<VariedCall> changes;
  const TensorSpec& first = FirstInputOf(call).spec;
  const auto add = [&](std::string what, std::string to, Part part, const FieldValue& value) {
    changes.push_back({std::move(what), std::move(to), SetOnInputsLikeFirst(call, part, value)});
  };
  for (const Buffer buffer : {Buffer::kDram, Buffer::kL1}) {
    if (first.memory != MemoryConfig{buffer})
      add("memory", Cat(buffer), Part::kMemory, MemoryConfig{buffer});
  }
  for (const Strategy strategy : {Strategy::kHeight, Strategy::kWidth, Strategy::kBlock}) {
    if (first.memory.strategy != strategy && first.shape.elements() > 0)
      add("memory", Cat(strategy), Part::kMemory, EvenShards(first, strategy, chip));
  }
  const Layout layout = first.tiled() ? Layout::kRowMajor : Layout::kTile;
  add("layout", Cat(layout), Part::kLayout, layout);
  for (const DType dtype : {DType::kBfloat16, DType::kBfloat8B, DType::kFloat32}) {
    if (!IsInteger(first.dtype) && dtype != first.dtype)
      add("dtype", Cat(dtype), Part::kDType, dtype);
  }
  return changes;
}

}  // namespace tilefuzz
