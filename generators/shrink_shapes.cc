// The shrink passes that change shapes.
#include <algorithm>
#include <functional>
#include <set>

#include "core/tile.h"
#include "generators/edit.h"
#include "generators/shrink_passes.h"
#include "ops/call.h"

namespace tilefuzz {
namespace {

// A scan tries every size up to this, which reaches the least one of a condition like w % 32 == 17.
constexpr int64_t kLongestScan = 66;
// Longer dims only shrink by fractions: one by one, they would take the whole budget.
constexpr int64_t kLongestCrawl = 2100;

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
      AddRepaired(candidates, c,
                  MapSizes(c, true, [&](int64_t n) { return n == *old ? size : n; }));
    }
  }
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      for (const int64_t size : sizes_for(shape[axis])) {
        Case changed = c;
        changed.tensors[t].spec.shape[axis] = size;
        AddRepaired(candidates, c, changed);
      }
    }
  }
  return candidates;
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

void AddRepaired(std::vector<Case>& candidates, const Case& before, const Case& changed) {
  bool has_shards = false;
  Case repaired = changed;
  ForEachMemory(repaired, [&](const MemoryConfig& memory) { has_shards |= memory.sharded(); });
  // If the call was invalid, that may be the point.
  const bool was_valid = Trace(before).back().inferred.ok();
  for (const Shards shards : {Shards::kKeep, Shards::kRefit}) {
    if (shards == Shards::kRefit && !has_shards) break;
    Repair(candidates.emplace_back(changed), before, shards);
    if (!was_valid) RepairTensors(candidates.emplace_back(changed), before, shards);
  }
}

// One leap saves a slow target many steps. In the other layout, a bug may need far fewer elements.
std::vector<Case> ShrinkAllDims(const Case& c) {
  std::vector<Case> candidates;
  for (const int64_t most : {1, 2, 3, 33}) {
    Case changed = MapSizes(c, true, [&](int64_t size) { return std::min(size, most); });
    AddRepaired(candidates, c, changed);
    if (most != 2) continue;
    for (Input& tensor : changed.tensors) {
      tensor.spec.layout = tensor.spec.tiled() ? Layout::kRowMajor : Layout::kTile;
      tensor.spec.dtype = RowMajorDType(tensor.spec.dtype);
    }
    AddRepaired(candidates, c, changed);
    ForEachMemory(changed, [](MemoryConfig& memory) { std::ranges::fill(memory.shard_shape, 1); });
    AddRepaired(candidates, c, changed);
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
      AddRepaired(candidates, c, WithCall(c, s, call));
      if (axis == 0) ApplyCall(all_steps, s, call);
      if (axis + 1 == shape.rank() || shape[axis] == 1) continue;
      call.shape(0)[axis] *= shape[axis];
      AddRepaired(candidates, c, WithCall(c, s, call));
    }
  }
  if (c.steps.size() > 1) AddRepaired(candidates, c, all_steps);
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      Case dropped = c;
      dropped.tensors[t].spec.shape.dims().Erase(axis);
      AddRepaired(candidates, c, dropped);
      if (axis + 1 == shape.rank() || shape[axis] == shape[axis + 1]) continue;
      Case swapped = c;
      std::swap(swapped.tensors[t].spec.shape[axis], swapped.tensors[t].spec.shape[axis + 1]);
      AddRepaired(candidates, c, swapped);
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

}  // namespace tilefuzz
