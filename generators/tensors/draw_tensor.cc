#include "generators/tensors/draw_tensor.h"

#include <algorithm>
#include <limits>

#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

constexpr int64_t kSeedsToDraw = 1000;

DType DrawAnyDType(Draw& draw) {
  return draw.Weighted<DType>({{38, DType::kBfloat16},
                               {20, DType::kFloat32},
                               {11, DType::kBfloat8B},
                               {5, DType::kBfloat4B},
                               {8, DType::kUint32},
                               {8, DType::kInt32},
                               {5, DType::kUint16},
                               {5, DType::kUint8}});
}

CoreRange DrawRectangle(Draw& draw, const CoreRange& within) {
  const auto side = [&](int most) {
    return static_cast<int>(draw.Percent(15) ? most : draw.LogBetween(1, most));
  };
  const int columns = side(within.columns());
  const int rows = side(within.rows());
  const bool offset = draw.Percent(25);
  const int x =
      within.x0 + (offset ? static_cast<int>(draw.Between(0, within.columns() - columns)) : 0);
  const int y = within.y0 + (offset ? static_cast<int>(draw.Between(0, within.rows() - rows)) : 0);
  return {x, y, x + columns - 1, y + rows - 1};
}

Grid DrawGrid(Draw& draw, const CoreRange& all, bool one_rectangle) {
  if (one_rectangle || all.columns() == 1 || draw.Percent(65)) return {DrawRectangle(draw, all)};
  if (draw.Percent(50)) {
    return FirstCores(static_cast<int>(draw.LogBetween(1, CoreCount({all}))), all.columns());
  }
  const int cut = static_cast<int>(draw.Between(1, all.x1));
  Grid grid = {DrawRectangle(draw, {0, 0, cut - 1, all.y1}),
               DrawRectangle(draw, {cut, 0, all.x1, all.y1})};
  if (draw.Percent(50)) std::swap(grid[0], grid[1]);
  return grid;
}

// Rows of a multiple of 16 bytes, which many of TTNN's ops demand, or of any size.
int64_t DrawWidthUnit(Draw& draw, const TensorSpec& spec) {
  if (spec.tiled()) return kTileSide;
  return draw.Percent(50) ? 16 / ElementBytes(spec.dtype) : 1;
}

Dims DrawNdShard(Draw& draw, const TensorSpec& spec) {
  const Dims padded = PaddedShapeOf({spec.shape, spec.dtype, spec.layout}).dims();
  const int lowest_rank = spec.tiled() ? 2 : 1;
  const int rank =
      draw.Percent(70) ? padded.size() : static_cast<int>(draw.Between(lowest_rank, padded.size()));
  Dims shard = padded.Slice(padded.size() - rank);
  for (int i = -rank; i < 0; ++i) {
    int64_t unit = i == -1 ? DrawWidthUnit(draw, spec) : 1;
    if (i == -2 && spec.tiled()) unit = kTileSide;
    shard[i] = std::max(unit, RoundUp(CeilDiv(shard[i], draw.LogBetween(1, 8)), unit));
  }
  return shard;
}

// The smallest that fit the grid, or larger ones, which leave cores spare or reach past the tensor.
Dims Draw2dShard(Draw& draw, const TensorSpec& spec) {
  Dims shard = SmallestShardShape(spec);
  const auto grow = [&](int64_t& side, int64_t unit) {
    side = RoundUp(side, unit);
    if (draw.Percent(25)) side += unit * draw.LogBetween(1, CeilDiv(side, unit) + 1);
  };
  if (spec.memory.strategy != Strategy::kWidth) grow(shard[0], spec.tiled() ? kTileSide : 1);
  if (spec.memory.strategy != Strategy::kHeight) grow(shard[1], DrawWidthUnit(draw, spec));
  return shard;
}

// Drops the cores that hold nothing, as a user would.
void TrimGrid(TensorSpec& spec, const CoreRange& all) {
  MemoryConfig& memory = spec.memory;
  const Dims shards = ShardCutOf(spec).shards;
  if (shards.Product() == 0) return;
  if (memory.strategy != Strategy::kBlock) {
    const int64_t cores = std::min(shards.Product(), CoreCount(memory.grid));
    memory.grid = FirstCores(static_cast<int>(cores), all.columns());
    return;
  }
  const bool row_major = memory.orientation == Orientation::kRowMajor;
  CoreRange& range = memory.grid[0];
  range.x1 = range.x0 + static_cast<int>(shards[row_major ? 1 : 0]) - 1;
  range.y1 = range.y0 + static_cast<int>(shards[row_major ? 0 : 1]) - 1;
}

void DrawShards(Draw& draw, std::string_view prefix, TensorSpec& spec, const Chip& chip) {
  MemoryConfig& memory = spec.memory;
  memory.orientation = draw.Feature(Cat(prefix, "orientation"), [&] {
    return draw.Percent(60) ? Orientation::kRowMajor : Orientation::kColMajor;
  });
  const CoreRange all = chip.BankGrid(memory.buffer);
  const bool is_large = spec.shape.elements() * ElementBytes(spec.dtype) > chip.l1.bank_bytes;
  draw.Feature(Cat(prefix, "cores"), [&] {
    memory.grid = is_large && draw.Percent(70)
                      ? Grid{all}
                      : DrawGrid(draw, all, memory.strategy == Strategy::kBlock);
    return CoreCount(memory.grid);
  });
  memory.shard_shape =
      memory.strategy == Strategy::kNd ? DrawNdShard(draw, spec) : Draw2dShard(draw, spec);
  if (!CheckPlacement(spec, chip).ok()) {  // An empty tensor has no shard that spans it.
    memory = {.buffer = memory.buffer};
    return;
  }
  if (!draw.Pinned(Cat(prefix, "cores")) && draw.Percent(45)) TrimGrid(spec, all);
  if (memory.buffer == Buffer::kL1 && draw.Percent(15)) {
    TensorSpec by_rule = spec;
    by_rule.memory.shard_shape = {};
    by_rule.memory.shard_from = draw.Among({ShardFrom::kDivide, ShardFrom::kHeightAndWidth});
    if (ResolvePlacement(by_rule, chip).ok()) spec = std::move(by_rule);
  }
}

Data DrawIntegerData(Draw& draw, DType dtype, const Data& suited) {
  const auto lowest = static_cast<double>(LowestInteger(dtype));
  const auto highest = static_cast<double>(HighestInteger(dtype));
  return draw.Weighted<Data>({{30, suited},
                              {30, {.kind = DataKind::kIndex}},
                              {25, UniformData(lowest, highest + 1)},
                              {5, UniformData(0, 2)},
                              {10, {.kind = DataKind::kSpecial}}});
}

Data DrawFloatData(Draw& draw, const Data& suited, bool special) {
  return draw.Weighted<Data>({{25, suited},
                              {20, WholeData(-4, 5)},
                              {10, {.kind = DataKind::kNormal}},
                              {10, UniformData(0.5, 2)},
                              {10, UniformData(-9, -1)},
                              {5, UniformData(-100, 100)},
                              {10, {.kind = DataKind::kIndex}},
                              {2, ConstantData(1)},
                              {special ? 8 : 0, {.kind = DataKind::kSpecial}}});
}

}  // namespace

DType DrawDType(Draw& draw, std::string_view prefix, DTypes allowed,
                std::optional<DType> previous) {
  return draw.Feature(Cat(prefix, "dtype"), [&] {
    if (previous && DTypeFits(allowed, *previous, *previous) && draw.Percent(65)) return *previous;
    if (allowed == DTypes::kIndices && draw.Percent(50)) return DType::kUint32;
    DType dtype = DrawAnyDType(draw);
    while (!DTypeFits(allowed, dtype, previous.value_or(dtype))) dtype = DrawAnyDType(draw);
    return dtype;
  });
}

Layout DrawLayout(Draw& draw, std::string_view prefix, DType dtype) {
  return draw.Feature(Cat(prefix, "layout"), [&] {
    return IsBlockFloat(dtype) || draw.Percent(58) ? Layout::kTile : Layout::kRowMajor;
  });
}

MemoryConfig DrawMemory(Draw& draw, std::string_view prefix, TensorSpec spec, const Chip& chip) {
  spec.memory = {};
  spec.memory.strategy = draw.Feature(Cat(prefix, "strategy"), [&] {
    return draw.Weighted<Strategy>({{56, Strategy::kInterleaved},
                                    {15, Strategy::kHeight},
                                    {10, Strategy::kWidth},
                                    {12, Strategy::kBlock},
                                    {7, Strategy::kNd}});
  });
  spec.memory.buffer = draw.Feature(Cat(prefix, "buffer"), [&] {
    return draw.Percent(spec.memory.sharded() ? 88 : 22) ? Buffer::kL1 : Buffer::kDram;
  });
  if (spec.memory.sharded()) DrawShards(draw, prefix, spec, chip);
  const bool overfills = spec.memory.buffer == Buffer::kL1 &&
                         BytesPerBank(*ResolvePlacement(spec, chip), chip) > chip.l1.usable_bytes();
  return overfills && draw.Percent(80) ? MemoryConfig() : spec.memory;
}

Data DrawData(Draw& draw, DType dtype, const InputSpec& role, const Data& suited, bool special) {
  Data data = suited;
  if (!role.requires_default_data && !(role.data && draw.Percent(50))) {
    data = IsInteger(dtype) ? DrawIntegerData(draw, dtype, suited)
                            : DrawFloatData(draw, suited, special);
  }
  // A target that is not judged on NaN would have nothing checked.
  const bool has_negatives = data.kind == DataKind::kNormal || (data.seeded() && data.low < 0);
  if (role.needs_positive_data && !special && has_negatives) data = suited;
  if (data.seeded()) data.seed = draw.Between(0, kSeedsToDraw - 1);
  return data;
}

std::vector<Data> DrawSpikedData(Draw& draw, const OpSpec& op, const Call& call, bool coarse_sums) {
  // Up to here the worst case of a float32 sum is under one of its terms.
  constexpr int64_t kLongInFloat32 = 4096;
  if (!op.sums || IsInteger(call.input(0).dtype)) return {};
  Sums sums = op.sums(call);
  if (!coarse_sums && sums.length <= kLongInFloat32) return {};
  // The longer a sum, the less ordinary data can show. Some cases still get ordinary data, for the
  // errors that only it provokes.
  const int percent = sums.length <= 8 ? 25 : sums.length <= 256 ? 75 : 90;
  if (!draw.Percent(percent)) return {};
  for (Data& data : sums.spiked) data.seed = draw.Between(0, kSeedsToDraw - 1);
  return std::move(sums.spiked);
}

double DrawPadding(Draw& draw, DType dtype, bool special) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (draw.Percent(35)) return 0;
  if (IsInteger(dtype)) return draw.Among({1.0, 101.0, static_cast<double>(HighestInteger(dtype))});
  if (special && draw.Percent(50)) {
    return draw.Among({std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity});
  }
  return draw.Among({1.0, 1000.0, -1000.0});
}

}  // namespace tilefuzz
