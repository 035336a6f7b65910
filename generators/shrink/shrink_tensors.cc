// The shrink passes that change how tensors are held and what they hold.
#include <algorithm>
#include <cmath>
#include <functional>

#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "generators/edits/edit.h"
#include "generators/shrink/shrink_passes.h"
#include "generators/shrink/simpler.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

// Below this a shapes-only case costs nothing with its values, and then shows more.
constexpr int64_t kLargestSizeToGiveValues = 2048;

using Variations = std::vector<MemoryConfig> (*)(const TensorSpec&);

// Tries each variation on every memory equal to a given one, since a local path needs them alike,
// and then on that one alone.
std::vector<Case> VaryMemories(const Case& c, Variations variations) {
  std::vector<Case> candidates;
  const auto vary = [&](const TensorSpec& spec, const std::function<MemoryConfig&(Case&)>& place) {
    for (const MemoryConfig& memory : variations(spec)) {
      if (memory == spec.memory) continue;
      int changed = 0;
      ForEachMemory(candidates.emplace_back(c), [&](MemoryConfig& each) {
        if (each != spec.memory) return;
        each = memory;
        ++changed;
      });
      if (changed > 1) place(candidates.emplace_back(c)) = memory;
    }
  };
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    vary(c.tensors[t].spec, [&](Case& other) -> auto& { return other.tensors[t].spec.memory; });
  }
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = 0; s < traced.size(); ++s) {
    if (!c.steps[s].memory || !traced[s].inferred.ok()) continue;
    vary(traced[s].inferred->output, [&](Case& other) -> auto& { return *other.steps[s].memory; });
  }
  return candidates;
}

MemoryConfig Fitted(TensorSpec spec, Shards shards) {
  FitShards(spec, shards);
  return spec.memory;
}

std::vector<MemoryConfig> PlainerKinds(const TensorSpec& spec) {
  std::vector<MemoryConfig> memories = {{}, {.buffer = Buffer::kL1}};
  if (!spec.memory.sharded()) return memories;
  memories.push_back(ResolveShardShape(spec.memory, spec.shape).value_or(spec.memory));
  for (const Strategy strategy : {Strategy::kHeight, Strategy::kWidth, Strategy::kBlock}) {
    if (strategy >= spec.memory.strategy) break;
    TensorSpec other = spec;
    other.memory.strategy = strategy;
    memories.push_back(Fitted(other, Shards::kKeep));
    memories.push_back(Fitted(other, Shards::kRefit));
  }
  memories.emplace_back(spec.memory).buffer = Buffer::kL1;
  memories.emplace_back(spec.memory).orientation = Orientation::kRowMajor;
  return memories;
}

std::vector<MemoryConfig> SmallerGridsAndShards(const TensorSpec& spec) {
  std::vector<MemoryConfig> memories;
  const MemoryConfig& memory = spec.memory;
  if (!memory.sharded()) return memories;
  const CoreRange& first = memory.grid[0];
  const int x = first.columns() - 1;
  const int y = first.rows() - 1;
  for (const CoreRange& range : std::initializer_list<CoreRange>{{0, 0, 0, 0},
                                                                 {0, 0, 1, 0},
                                                                 {0, 0, 0, 1},
                                                                 {0, 0, 2, 0},
                                                                 {0, 0, 1, 1},
                                                                 {0, 0, x / 2, y},
                                                                 {0, 0, x, y / 2},
                                                                 {0, 0, std::max(x - 1, 0), y},
                                                                 {0, 0, x, std::max(y - 1, 0)},
                                                                 {0, 0, x, y}}) {
    TensorSpec other = spec;
    other.memory.grid = {range};
    memories.push_back(other.memory);
    memories.push_back(Fitted(other, Shards::kRefit));
    if (range.x1 + range.y1 > 1 || memory.shard_from) continue;
    std::ranges::fill(other.memory.shard_shape, spec.tiled() ? kTileSide : 1);
    memories.push_back(Fitted(other, Shards::kKeep));
  }
  const Dims& shard = memory.shard_shape;
  if (shard.size() > 1) memories.emplace_back(memory).shard_shape.Erase(0);
  for (int i = 0; i < shard.size(); ++i) {
    for (const int64_t side : SmallerSizes(shard[i]))
      memories.emplace_back(memory).shard_shape[i] = side;
  }
  return memories;
}

// Applies `change` to all tensors at once, and then to each.
void VaryTensors(std::vector<Case>& candidates, const Case& c,
                 const std::function<void(Input&)>& change) {
  std::ranges::for_each(candidates.emplace_back(c).tensors, change);
  for (size_t t = 0; t < c.tensors.size() && c.tensors.size() > 1; ++t) {
    change(candidates.emplace_back(c).tensors[t]);
  }
}

}  // namespace

std::vector<Case> PlainerPlacements(const Case& c) {
  std::vector<Case> candidates;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    if (!FindOp(c.steps[s].op)->needs_memory) candidates.emplace_back(c).steps[s].memory.reset();
  }
  std::ranges::move(VaryMemories(c, PlainerKinds), std::back_inserter(candidates));
  return candidates;
}

std::vector<Case> SmallerShards(const Case& c) { return VaryMemories(c, SmallerGridsAndShards); }

std::vector<Case> PlainerFormats(const Case& c) {
  std::vector<Case> candidates;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    if (!c.steps[s].dtype) continue;
    if (!FindOp(c.steps[s].op)->needs_dtype) candidates.emplace_back(c).steps[s].dtype.reset();
    for (const DType dtype : kAllDTypes) candidates.emplace_back(c).steps[s].dtype = dtype;
  }
  for (const DType dtype : {DType::kBfloat16, DType::kFloat32, DType::kBfloat8B, DType::kUint32}) {
    VaryTensors(candidates, c,
                [&](Input& tensor) { tensor.spec.dtype = std::min(tensor.spec.dtype, dtype); });
  }
  VaryTensors(candidates, c, [](Input& tensor) { tensor.spec.layout = Layout::kTile; });
  return candidates;
}

std::vector<Case> PlainerData(const Case& c) {
  std::vector<Case> candidates;
  for (const Data& data : {ConstantData(1), Data{.kind = DataKind::kIndex}, UniformData(-4, 4)}) {
    VaryTensors(candidates, c, [&](Input& tensor) { tensor.data = data; });
  }
  // The one value that matters lies somewhere in special data, which keeps its tensor large.
  for (const double value : {0.0, -1.0, HUGE_VAL, std::nan("")}) {
    VaryTensors(candidates, c, [&](Input& tensor) {
      const bool had_such = tensor.data.kind == DataKind::kSpecial ||
                            tensor.data.kind == DataKind::kValues || std::isfinite(value);
      if (had_such && !IsInteger(tensor.spec.dtype)) tensor.data = ConstantData(value);
    });
  }
  for (const double padding : {0, 1, 100}) {
    VaryTensors(candidates, c, [&](Input& tensor) { tensor.padding = padding; });
  }
  VaryTensors(candidates, c, [](Input& tensor) { tensor.data.seed = 0; });
  if (SizeOf(c) <= kLargestSizeToGiveValues) candidates.emplace_back(c).shapes_only = false;
  return candidates;
}

}  // namespace tilefuzz
