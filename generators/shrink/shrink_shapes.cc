// The shrink passes that change shapes.
#include <algorithm>
#include <functional>
#include <set>

#include "core/tensor/tile.h"
#include "generators/edits/edit.h"
#include "generators/shrink/shrink_passes.h"
#include "generators/shrink/simpler.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

// A scan tries every size up to this, which reaches the least one of a condition like w % 32 == 17.
constexpr int64_t kLongestScan = 66;
// Longer dims only shrink by fractions: one by one, they would take the whole budget.
constexpr int64_t kLongestCrawl = 2100;
// Several times as many elements as fill a bank of L1.
constexpr int64_t kLongestSingleDim = 1 << 20;

// Changes every dim, and with `in_args` every entry of a list that holds sizes.
Case MapSizes(Case c, bool in_args, const std::function<int64_t(int64_t)>& change) {
  const auto map = [&](Dims& sizes) { std::ranges::transform(sizes, sizes.begin(), change); };
  for (Input& tensor : c.tensors) map(tensor.spec.shape.dims());
  for (Step& step : c.steps) {
    for (const ArgSpec& arg : FindOp(step.op)->args) {
      const bool holds_sizes = arg.kind == ArgKind::kList || arg.kind == ArgKind::kPerAxis;
      if (in_args && holds_sizes && step.args.Has(arg.name)) {
        map(std::get<Dims>(step.args.map().find(arg.name)->second));
      }
    }
  }
  return c;
}

// Tries other sizes for dims that are equal, and so probably must move together, then for each.
std::vector<Case> TrySizes(const Case& c, std::vector<int64_t> (*sizes_for)(int64_t)) {
  std::multiset<int64_t, std::greater<>> all;
  for (const Input& tensor : c.tensors)
    all.insert(tensor.spec.shape.dims().begin(), tensor.spec.shape.dims().end());
  std::vector<Case> candidates;
  for (auto old = all.begin(); old != all.end(); old = all.upper_bound(*old)) {
    for (const int64_t size : sizes_for(*old)) {
      candidates.push_back(MapSizes(c, true, [&](int64_t n) { return n == *old ? size : n; }));
    }
  }
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      for (const int64_t size : sizes_for(shape[axis])) {
        candidates.emplace_back(c).tensors[t].spec.shape[axis] = size;
      }
    }
  }
  return candidates;
}

// Sizes 1, 2, 3, ... in the order of the old ones, for a bug that needs two dims to differ.
Case WithSizesRenumbered(const Case& c) {
  std::set<int64_t> sizes = {1};
  MapSizes(c, true, [&](int64_t size) { return *sizes.insert(std::max<int64_t>(size, 1)).first; });
  return MapSizes(c, true, [&](int64_t size) {
    return size < 1 ? size : std::distance(sizes.begin(), sizes.upper_bound(size));
  });
}

void TransposeShard(MemoryConfig& memory) {
  if (memory.shard_shape.size() > 1) std::swap(memory.shard_shape[-1], memory.shard_shape[-2]);
}

// Tensors of one volume still have one volume after this.
Case WithOneShortDimEach(Case c) {
  for (Input& tensor : c.tensors) {
    int64_t most = 2;
    for (int64_t& size : tensor.spec.shape.dims()) {
      size = std::min(size, most);
      if (size == 2) most = 1;
    }
  }
  return c;
}

// The only step, on float32 tensors of `rank` ones with `size` along one axis of the first. The
// arguments name that axis, or have their defaults.
Case WithOneLongDim(Case c, int rank, int axis, int64_t size) {
  c = MapSizes(std::move(c), true, [](int64_t n) { return std::min<int64_t>(n, 1); });
  Step& step = c.steps[0];
  for (Input& tensor : c.tensors) {
    if (!IsInteger(tensor.spec.dtype)) tensor.spec.dtype = DType::kFloat32;
  }
  Shape& shape = c.FindTensor(step.inputs[0])->spec.shape;
  shape = Shape(Dims::Filled(rank, 1));
  shape[axis] = size;
  const OpSpec& op = *FindOp(step.op);
  for (const ArgSpec& arg : op.args) {
    if (arg.fallback) step.args.map().erase(std::string(arg.name));
    if (arg.kind == ArgKind::kAxis) step.args.Set(arg.name, int64_t{axis});
    if (arg.kind == ArgKind::kAxes && arg.length == 0) step.args.Set(arg.name, Dims{axis});
  }
  FillFixedDefaults(op, step.args);
  c.shapes_only = true;
  return c;
}

Case WithCall(Case c, size_t step, const Call& call) {
  ApplyCall(c, step, call);
  return c;
}

}  // namespace

std::vector<int64_t> SmallerSizes(int64_t size) {
  if (size == 0) return {1};
  std::vector<int64_t> sizes = {1, 2, 3, 16, 17, 32, 33, 64, 65, size % kTileSide, size / 16};
  for (const int64_t part : {2, 4, 16}) {
    // The same residue keeps a bug that needs an unaligned size.
    sizes.insert(sizes.end(), {size - size / part, size - RoundDown(size / part, kTileSide)});
  }
  if (size <= kLongestCrawl) sizes.insert(sizes.end(), {size - kTileSide, size - 1});
  std::erase_if(sizes, [&](int64_t smaller) { return smaller < 1 || smaller >= size; });
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

// One leap saves a slow target many steps. In the other layout, a bug may need far fewer elements.
std::vector<Case> ShrinkAllDims(const Case& c) {
  std::vector<Case> candidates;
  for (const int64_t most : {1, 2, 3, 33}) {
    Case changed = MapSizes(c, true, [&](int64_t size) { return std::min(size, most); });
    candidates.push_back(changed);
    // An oversized shard may be all that the bug needs, whichever way it is oversized.
    if (most == 1) ForEachMemory(candidates.emplace_back(changed), TransposeShard);
    if (most != 2) continue;
    for (Input& tensor : changed.tensors) {
      tensor.spec.layout = tensor.spec.tiled() ? Layout::kRowMajor : Layout::kTile;
      tensor.spec.dtype = RowMajorDType(tensor.spec.dtype);
    }
    candidates.push_back(changed);
    ForEachMemory(changed, [](MemoryConfig& memory) { std::ranges::fill(memory.shard_shape, 1); });
    candidates.push_back(changed);
  }
  candidates.push_back(WithSizesRenumbered(c));
  candidates.push_back(WithOneShortDimEach(c));
  for (const int64_t period : {kTileSide, 2 * kTileSide}) {
    candidates.push_back(
        MapSizes(c, true, [&](int64_t size) { return size < 1 ? size : (size - 1) % period + 1; }));
  }
  return candidates;
}

std::vector<Case> DropAndMergeDims(const Case& c) {
  std::vector<Case> candidates;
  const std::vector<TracedStep> traced = Trace(c);
  Case all_steps = c;  // Related calls must lose a dim together.
  for (size_t s = 0; s < traced.size(); ++s) {
    const TracedStep& step = traced[s];
    const Shape& shape = step.call.shape(0);
    if (c.FindTensor(c.steps[s].inputs[0]) == nullptr) continue;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      Call call = step.call;
      DropAxis(call, *step.op, axis);
      candidates.push_back(WithCall(c, s, call));
      if (axis == 0) ApplyCall(all_steps, s, call);
      if (axis + 1 == shape.rank() || shape[axis] == 1) continue;
      call.shape(0)[axis] *= shape[axis];
      candidates.push_back(WithCall(c, s, call));
    }
  }
  if (c.steps.size() > 1) candidates.push_back(all_steps);
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      candidates.emplace_back(c).tensors[t].spec.shape.dims().Erase(axis);
      if (axis + 1 == shape.rank() || shape[axis] == shape[axis + 1]) continue;
      Shape& swapped = candidates.emplace_back(c).tensors[t].spec.shape;
      std::swap(swapped[axis], swapped[axis + 1]);
    }
  }
  return candidates;
}

std::vector<Case> ShrinkDims(const Case& c) { return TrySizes(c, SmallerSizes); }

std::vector<Case> ScanDims(const Case& c) {
  return TrySizes(c, [](int64_t size) {
    std::vector<int64_t> sizes;
    for (int64_t smaller = 4; smaller < std::min(size, kLongestScan); ++smaller)
      sizes.push_back(smaller);
    return sizes;
  });
}

// Rows become columns, in tensors, shards and grids alike.
std::vector<Case> Transpose(const Case& c) {
  Case changed = c;
  for (Input& tensor : changed.tensors) {
    Shape& shape = tensor.spec.shape;
    if (shape.rank() > 1) std::swap(shape[-1], shape[-2]);
  }
  ForEachMemory(changed, [](MemoryConfig& memory) {
    TransposeShard(memory);
    for (CoreRange& range : memory.grid) range = {range.y0, range.x0, range.y1, range.x1};
  });
  return {changed};
}

// A bug that needs so many bytes, or so many pages, stops every dim from shrinking alone. It may go
// on with wider elements, or with the size moved to a dim where padding multiplies it.
std::vector<Case> TradeSizes(const Case& c) {
  std::vector<Case> candidates;
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    const int64_t tiles = PaddedShapeOf({shape}).elements() / kTileElements;
    candidates.emplace_back(c).tensors[t].spec.shape = {tiles, 1, 1};
    for (int from = 0; from < shape.rank(); ++from) {
      const int64_t size = shape[from];
      if (size < 2) continue;
      Case wider = c;
      wider.tensors[t].spec.shape[from] = size - std::max<int64_t>(size / 4, 1);
      for (Input& tensor : wider.tensors) {
        tensor.spec.dtype = IsInteger(tensor.spec.dtype) ? DType::kUint32 : DType::kFloat32;
      }
      candidates.push_back(std::move(wider));
      for (int to = 0; to < shape.rank(); ++to) {
        for (const auto& [left, factor] : std::initializer_list<std::pair<int64_t, int64_t>>{
                 {1, size / 16}, {1, size / 4}, {1, size}, {size / 2, 2}}) {
          if (to == from || factor < 2) continue;
          Shape& traded = candidates.emplace_back(c).tensors[t].spec.shape;
          traded[from] = left;
          traded[to] *= factor;
        }
      }
    }
  }
  return candidates;
}

// A call that outgrows L1 does so soonest along one axis, and it may have been found along another,
// or through an argument.
std::vector<Case> OneLongDim(const Case& c) {
  std::vector<Case> candidates;
  const int64_t size = std::min(SizeOf(c), kLongestSingleDim);
  if (c.steps.size() > 1 || size < kLongestCrawl) return candidates;
  const int rank = std::max(c.FindTensor(c.steps[0].inputs[0])->spec.shape.rank(), 3);
  // The steps are short, since a plan may go wrong only just before it chooses another variant.
  for (int64_t length = size / 32; length < size / 2; length += length / 32) {
    for (int axis = 0; axis < rank; ++axis) {
      candidates.push_back(WithOneLongDim(c, rank, axis, length));
    }
  }
  return candidates;
}

}  // namespace tilefuzz
