// The shrink passes that change how tensors are held and what they hold.
#include <algorithm>
#include <cmath>

#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "generators/shrink/shrink_passes.h"
#include "generators/shrink/simpler.h"

namespace tilefuzz {
namespace {

// Below this a shapes-only case costs nothing with its values, and then shows more.
constexpr int64_t kLargestSizeToGiveValues = 2048;

using Variations = std::vector<MemoryConfig> (*)(const TensorSpec&);

// Tries each variation on all memories that equal a given one, since an op's path for local shards
// needs them alike, and then on that one alone.
std::vector<Edit> VaryMemories(const Case& c, Variations variations) {
  std::vector<Edit> edits;
  const auto vary = [&](const TensorSpec& spec, const CaseField& field) {
    for (const MemoryConfig& memory : variations(spec)) {
      edits.push_back(
          MapMemories(c, [&](const MemoryConfig& x) { return x == spec.memory ? memory : x; }));
      if (edits.back().size() > 1) edits.push_back({SetField{field, memory}});
    }
  };
  for (size_t t = 0; t < c.tensors.size(); ++t) vary(c.tensors[t].spec, {Part::kMemory, t});
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = 0; s < traced.size(); ++s) {
    if (c.steps[s].memory && !c.steps[s].memory->open_shards() && traced[s].inferred.ok())
      vary(traced[s].inferred->output, {Part::kOutputMemory, s});
  }
  return edits;
}

std::vector<MemoryConfig> SimplerKinds(const TensorSpec& spec) {
  std::vector<MemoryConfig> memories = {{}, {.buffer = Buffer::kL1}};
  if (!spec.memory.sharded()) return memories;
  memories.push_back(ResolveShardShape(spec.memory, spec.shape).value_or(spec.memory));
  for (const Strategy strategy : {Strategy::kHeight, Strategy::kWidth, Strategy::kBlock}) {
    if (strategy >= spec.memory.strategy) break;
    TensorSpec other = spec;
    other.memory.strategy = strategy;
    memories.push_back(FitShards(other, Shards::kKeep));
    memories.push_back(FitShards(other, Shards::kRefit));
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
    memories.push_back(FitShards(other, Shards::kRefit));
    if (range.x1 + range.y1 > 1 || memory.shard_from) continue;
    std::ranges::fill(other.memory.shard_shape, spec.tiled() ? kTileSide : 1);
    memories.push_back(FitShards(other, Shards::kKeep));
  }
  const Dims& shard = memory.shard_shape;
  if (shard.size() > 1) memories.emplace_back(memory).shard_shape.Erase(0);
  for (int i = 0; i < shard.size(); ++i) {
    for (const int64_t side : SmallerSizes(shard[i]))
      memories.emplace_back(memory).shard_shape[i] = side;
  }
  return memories;
}

}  // namespace

std::vector<Edit> FreshMemory(const Case& c) { return {SetAll(c, Part::kStaleMemory, Unset())}; }

std::vector<Edit> SimplerPlacements(const Case& c) {
  std::vector<Edit> edits;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    if (c.steps[s].memory && !FindOp(c.steps[s].op)->needs_memory)
      edits.push_back({SetField{{Part::kOutputMemory, s}, Unset()}});
  }
  return edits + VaryMemories(c, SimplerKinds);
}

std::vector<Edit> SmallerShards(const Case& c) { return VaryMemories(c, SmallerGridsAndShards); }

std::vector<Edit> SimplerFormats(const Case& c) {
  std::vector<Edit> edits;
  for (const CaseField& field : FieldsOf(c, Part::kOutputDType)) {
    if (!c.steps[field.owner].dtype) continue;
    if (!FindOp(c.steps[field.owner].op)->needs_dtype) edits.push_back({SetField{field, Unset()}});
    for (const DType dtype : kAllDTypes) edits.push_back({SetField{field, dtype}});
  }
  for (const DType dtype : {DType::kBfloat16, DType::kFloat32, DType::kBfloat8B, DType::kUint32}) {
    edits = edits +
            AllThenEach(Map<DType>(c, Part::kDType, [=](DType x) { return std::min(x, dtype); }));
  }
  return edits + AllThenEach(SetAll(c, Part::kLayout, Layout::kTile));
}

std::vector<Edit> SimplerData(const Case& c) {
  std::vector<Edit> edits;
  const auto add = [&](const Edit& edit) { edits = edits + AllThenEach(edit); };
  for (const Data& data : {ConstantData(1), Data{.kind = DataKind::kIndex}, UniformData(-4, 4)}) {
    add(SetAll(c, Part::kData, data));
  }
  // Special data holds the one value that matters at some position, which keeps its tensor large.
  for (const double value : {0.0, -1.0, HUGE_VAL, std::nan("")}) {
    Edit edit = SetAll(c, Part::kData, ConstantData(value));
    std::erase_if(edit, [&](const EditAction& change) {
      const Input& tensor = c.tensors[std::get<SetField>(change).field.owner];
      const bool may_hold_it = tensor.data.kind == DataKind::kSpecial ||
                               tensor.data.kind == DataKind::kValues || std::isfinite(value);
      return !may_hold_it || IsInteger(tensor.spec.dtype);
    });
    add(edit);
  }
  for (const double padding : {0, 1, 100}) add(SetAll(c, Part::kPadding, padding));
  add(Map<Data>(c, Part::kData, [](Data data) {
    data.seed = 0;
    return data;
  }));
  if (SizeOf(c) <= kLargestSizeToGiveValues) add(SetAll(c, Part::kShapesOnly, false));
  return edits;
}

}  // namespace tilefuzz
