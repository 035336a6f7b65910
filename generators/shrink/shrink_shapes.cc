// The shrink passes that change shapes.
#include <algorithm>
#include <functional>
#include <set>

#include "core/tensor/tile.h"
#include "generators/shrink/shrink_passes.h"
#include "generators/shrink/simpler.h"

namespace tilefuzz {
namespace {

// A scan tries every size up to this, which reaches the least one of a condition like w % 32 == 17.
constexpr int64_t kLongestScan = 66;
// Longer dims only shrink by fractions: one by one, they would take the whole budget.
constexpr int64_t kLongestToDecrement = 2100;
// Several times as many elements as fill a bank of L1.
constexpr int64_t kLongestSingleDim = 1 << 20;

Edit SetShape(size_t tensor, const Shape& shape) {
  return {SetField{{Part::kShape, tensor}, shape}};
}

// Changes every dim, and every entry of an argument that holds sizes.
Edit MapSizes(const Case& c, const std::function<int64_t(int64_t)>& change) {
  const auto map = [&](Dims sizes) {
    std::ranges::transform(sizes, sizes.begin(), change);
    return sizes;
  };
  Edit edit = Map<Shape>(c, Part::kShape, [&](const Shape& x) { return Shape(map(x.dims())); });
  for (const CaseField& field : FieldsOf(c, Part::kArgument)) {
    const auto value = Get<ArgValue>(c, field);
    const Dims* sizes = std::get_if<Dims>(&value);
    if (sizes != nullptr && HoldsSizes(*field.argument))
      edit.push_back(SetField{field, ArgValue(map(*sizes))});
  }
  return edit;
}

// Tries other sizes for dims that are equal, and so probably must move together, then for each.
std::vector<Edit> TrySizes(const Case& c, std::vector<int64_t> (*sizes_for)(int64_t)) {
  std::set<int64_t, std::greater<>> all;
  for (const Input& tensor : c.tensors)
    all.insert(tensor.spec.shape.dims().begin(), tensor.spec.shape.dims().end());
  std::vector<Edit> edits;
  for (const int64_t old : all) {
    for (const int64_t size : sizes_for(old)) {
      edits.push_back(MapSizes(c, [&](int64_t n) { return n == old ? size : n; }));
    }
  }
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      for (const int64_t size : sizes_for(shape[axis])) {
        edits.push_back({SetField{{Part::kShape, t, nullptr, axis}, size}});
      }
    }
  }
  return edits;
}

// Sizes 1, 2, 3, ... in the order of the old ones, for a bug that needs two dims to differ.
Edit RenumberSizes(const Case& c) {
  std::set<int64_t> sizes = {1};
  MapSizes(c, [&](int64_t size) { return *sizes.insert(std::max<int64_t>(size, 1)).first; });
  return MapSizes(c, [&](int64_t size) {
    return size < 1 ? size : std::distance(sizes.begin(), sizes.upper_bound(size));
  });
}

MemoryConfig TransposeShard(MemoryConfig memory) {
  if (memory.shard_shape.size() > 1) std::swap(memory.shard_shape[-1], memory.shard_shape[-2]);
  return memory;
}

// Shapes of one volume still have one volume after this.
Shape WithOneDimOfTwo(Shape shape) {
  int64_t most = 2;
  for (int64_t& size : shape.dims()) {
    size = std::min(size, most);
    if (size == 2) most = 1;
  }
  return shape;
}

// The only step, on float32 tensors of `rank` ones with `size` along one axis of the first. The
// arguments name that axis, or have their defaults.
Edit MakeOneDimLong(const Case& c, int rank, int axis, int64_t size) {
  Shape shape(Dims::Filled(rank, 1));
  shape[axis] = size;
  Edit edit =
      MapSizes(c, [](int64_t n) { return std::min<int64_t>(n, 1); }) +
      Map<DType>(c, Part::kDType, [](DType x) { return IsInteger(x) ? x : DType::kFloat32; }) +
      SetShape(c.FindTensor(c.steps[0].inputs[0]) - c.tensors.data(), shape) +
      SetAll(c, Part::kShapesOnly, true);
  for (const CaseField& field : FieldsOf(c, Part::kArgument)) {
    const ArgSpec& arg = *field.argument;
    if (arg.fallback) edit.push_back(SetField{field, *arg.fallback});
    if (arg.kind == ArgKind::kAxis) edit.push_back(SetField{field, ArgValue(int64_t{axis})});
    if (arg.kind == ArgKind::kAxes && arg.length == 0)
      edit.push_back(SetField{field, ArgValue(Dims{axis})});
  }
  return edit;
}

}  // namespace

std::vector<int64_t> SmallerSizes(int64_t size) {
  if (size == 0) return {1};
  std::vector<int64_t> sizes = {1, 2, 3, 16, 17, 32, 33, 64, 65, size % kTileSide, size / 16};
  for (const int64_t part : {2, 4, 16}) {
    // The same residue keeps a bug that needs an unaligned size.
    sizes.insert(sizes.end(), {size - size / part, size - RoundDown(size / part, kTileSide)});
  }
  if (size <= kLongestToDecrement) sizes.insert(sizes.end(), {size - kTileSide, size - 1});
  std::erase_if(sizes, [&](int64_t smaller) { return smaller < 1 || smaller >= size; });
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

// One leap saves a slow target many steps. In the other layout, a bug may need far fewer elements.
std::vector<Edit> ShrinkAllDims(const Case& c) {
  const auto at_most = [&](int64_t most) {
    return MapSizes(c, [=](int64_t size) { return std::min(size, most); });
  };
  const auto modulo = [&](int64_t period) {
    return MapSizes(c, [=](int64_t size) { return size < 1 ? size : (size - 1) % period + 1; });
  };
  const Edit unit_shards = MapMemories(c, [](MemoryConfig memory) {
    std::ranges::fill(memory.shard_shape, 1);
    return memory;
  });
  return {at_most(1),
          // An oversized shard may be all that the bug needs, whichever way it is oversized.
          at_most(1) + MapMemories(c, TransposeShard), at_most(2), at_most(2) + OtherLayout(c),
          at_most(2) + OtherLayout(c) + unit_shards, at_most(3), at_most(33), RenumberSizes(c),
          Map<Shape>(c, Part::kShape, WithOneDimOfTwo), modulo(kTileSide), modulo(2 * kTileSide)};
}

std::vector<Edit> DropAndMergeDims(const Case& c) {
  std::vector<Edit> edits;
  Edit in_all_steps;  // Related calls must lose a dim together.
  for (size_t s = 0; s < Trace(c).size(); ++s) {
    const Input* first = c.FindTensor(c.steps[s].inputs[0]);
    for (int axis = 0; first != nullptr && axis < first->spec.shape.rank(); ++axis) {
      const Shape& shape = first->spec.shape;
      edits.push_back({DropDim{s, axis}});
      if (axis == 0) in_all_steps.push_back(DropDim{s, axis});
      if (axis + 1 == shape.rank() || shape[axis] == 1) continue;
      const CaseField merged = {Part::kShape, static_cast<size_t>(first - c.tensors.data()),
                                nullptr, axis};
      edits.push_back({DropDim{s, axis}, SetField{merged, shape[axis] * shape[axis + 1]}});
    }
  }
  if (c.steps.size() > 1) edits.push_back(in_all_steps);
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      Shape shorter = shape;
      shorter.dims().Erase(axis);
      edits.push_back(SetShape(t, shorter));
      if (axis + 1 == shape.rank() || shape[axis] == shape[axis + 1]) continue;
      Shape swapped = shape;
      std::swap(swapped[axis], swapped[axis + 1]);
      edits.push_back(SetShape(t, swapped));
    }
  }
  return edits;
}

std::vector<Edit> ShrinkDims(const Case& c) { return TrySizes(c, SmallerSizes); }

std::vector<Edit> ScanDims(const Case& c) {
  return TrySizes(c, [](int64_t size) {
    std::vector<int64_t> sizes;
    for (int64_t smaller = 4; smaller < std::min(size, kLongestScan); ++smaller)
      sizes.push_back(smaller);
    return sizes;
  });
}

// Rows become columns, in tensors, shards and grids alike.
std::vector<Edit> Transpose(const Case& c) {
  const auto transpose_shape = [](Shape shape) {
    if (shape.rank() > 1) std::swap(shape[-1], shape[-2]);
    return shape;
  };
  const auto transpose_memory = [](MemoryConfig memory) {
    for (CoreRange& range : memory.grid) range = {range.y0, range.x0, range.y1, range.x1};
    return TransposeShard(std::move(memory));
  };
  return {Map<Shape>(c, Part::kShape, transpose_shape) + MapMemories(c, transpose_memory)};
}

// If a bug needs a certain number of bytes or pages, no dim can shrink alone. It may still show
// with wider elements, or with the size moved to a dim where padding multiplies it.
std::vector<Edit> TradeSizes(const Case& c) {
  const Edit wider = Map<DType>(
      c, Part::kDType, [](DType x) { return IsInteger(x) ? DType::kUint32 : DType::kFloat32; });
  std::vector<Edit> edits;
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    edits.push_back(SetShape(t, {PaddedShapeOf({shape}).elements() / kTileElements, 1, 1}));
    const auto resize = [&](int axis, int64_t size) {
      return Edit{SetField{{Part::kShape, t, nullptr, axis}, size}};
    };
    for (int from = 0; from < shape.rank(); ++from) {
      const int64_t size = shape[from];
      if (size < 2) continue;
      edits.push_back(wider + resize(from, size - std::max<int64_t>(size / 4, 1)));
      for (int to = 0; to < shape.rank(); ++to) {
        for (const auto& [left, factor] : std::initializer_list<std::pair<int64_t, int64_t>>{
                 {1, size / 16}, {1, size / 4}, {1, size}, {size / 2, 2}}) {
          if (to != from && factor >= 2)
            edits.push_back(resize(from, left) + resize(to, shape[to] * factor));
        }
      }
    }
  }
  return edits;
}

// A call that outgrows L1 does so soonest along one axis, and it may have been found along another,
// or through an argument.
std::vector<Edit> OneLongDim(const Case& c) {
  std::vector<Edit> edits;
  const int64_t size = std::min(SizeOf(c), kLongestSingleDim);
  if (c.steps.size() > 1 || size < kLongestToDecrement) return edits;
  const int rank = std::max(c.FindTensor(c.steps[0].inputs[0])->spec.shape.rank(), 3);
  // The steps are short, since a plan may go wrong only just before it chooses another variant.
  for (int64_t length = size / 32; length < size / 2; length += length / 32) {
    for (int axis = 0; axis < rank; ++axis) {
      edits.push_back(MakeOneDimLong(c, rank, axis, length));
    }
  }
  return edits;
}

}  // namespace tilefuzz
