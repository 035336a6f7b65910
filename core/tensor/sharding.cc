#include "core/tensor/sharding.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/tensor/tile.h"

namespace tilefuzz {

bool ShardCut::uneven() const {
  for (int i = 0; i < shards.size(); ++i) {
    if (shards[i] * shard_in_pages[i] != tensor_in_pages[i]) return true;
  }
  return false;
}

ShardCut ShardCutOf(const TensorSpec& spec) {
  const PageGrid pages = PageGridOf(spec);
  ShardCut cut;
  if (spec.memory.strategy == Strategy::kNd) {
    cut.tensor_in_pages = spec.shape.dims().Lifted(2);
    cut.tensor_in_pages[-2] = CeilDiv(spec.shape.height(), pages.page_height);
    cut.tensor_in_pages[-1] = pages.pages_wide;
  } else {
    cut.tensor_in_pages.push_back(pages.pages_high);
    cut.tensor_in_pages.push_back(pages.pages_wide);
  }
  Dims& shard = cut.shard_in_pages = spec.memory.shard_shape.Lifted(cut.tensor_in_pages.size());
  shard[-2] = CeilDiv(shard[-2], pages.page_height);
  shard[-1] = CeilDiv(shard[-1], std::max<int64_t>(pages.page_width, 1));
  for (int i = 0; i < cut.tensor_in_pages.size(); ++i) {
    cut.shards.push_back(CeilDiv(cut.tensor_in_pages[i], shard[i]));
  }
  return cut;
}

ShardRoom ShardRoomOf(const MemoryConfig& memory) {
  if (memory.strategy == Strategy::kWidth) return {.across = CoreCount(memory.grid)};
  if (memory.strategy != Strategy::kBlock) return {.down = CoreCount(memory.grid)};
  const CoreRange& range = memory.grid.at(0);
  if (memory.orientation == Orientation::kRowMajor) return {range.rows(), range.columns()};
  return {range.columns(), range.rows()};
}

absl::StatusOr<MemoryConfig> ResolveShardShape(MemoryConfig memory, const Shape& shape) {
  if (!memory.shard_from) return memory;
  const ShardFrom rule = *memory.shard_from;
  memory.shard_from.reset();
  if (shape.rank() < 2) return Invalid("shard_from needs a rank of 2 or more, not ", shape.rank());
  if (rule == ShardFrom::kHeightAndWidth) {
    // TTNN swaps the sides for a column-major orientation.
    const bool swapped = memory.orientation == Orientation::kColMajor;
    memory.shard_shape = {shape[swapped ? -1 : -2], shape[swapped ? -2 : -1]};
    return memory;
  }
  if (memory.strategy == Strategy::kNd) return Invalid("shard_from divide is not defined for nd");
  if (memory.grid.size() != 1) return Invalid("shard_from divide needs a grid of one rectangle");
  const ShardRoom room = ShardRoomOf(memory);
  if (shape.rows() % room.down != 0 || shape.width() % room.across != 0) {
    return Invalid(shape.rows(), " rows of ", shape.width(), " do not divide into ", room.down,
                   " by ", room.across, " shards");
  }
  memory.shard_shape = {shape.rows() / room.down, shape.width() / room.across};
  return memory;
}

Dims SmallestShardShape(const TensorSpec& spec) {
  const PaddedShape padded = PaddedShapeOf({spec.shape, spec.dtype, spec.layout, {}});
  const ShardRoom room = ShardRoomOf(spec.memory);
  const int64_t unit = spec.tiled() ? kTileSide : 1;
  return {std::max(unit, RoundUp(CeilDiv(padded.rows(), room.down), unit)),
          std::max(unit, RoundUp(CeilDiv(padded.width(), room.across), unit))};
}

int64_t BytesPerBank(const TensorSpec& spec, const Chip& chip) {
  const PageGrid pages = PageGridOf(spec);
  if (pages.pages() == 0) return 0;
  const Memory& memory = chip.memory(spec.memory.buffer);
  int64_t pages_per_bank = CeilDiv(pages.pages(), memory.banks);
  if (spec.memory.sharded()) {
    const ShardCut cut = ShardCutOf(spec);
    const int64_t slots = spec.memory.strategy == Strategy::kNd
                              ? CeilDiv(cut.shard_count(), CoreCount(spec.memory.grid))
                              : 1;
    pages_per_bank = SaturatingProduct(cut.pages_per_shard(), slots);
  }
  // Far beyond any bank, and far enough below overflow that sizes can be added up.
  constexpr int64_t kCeiling = int64_t{1} << 52;
  const int64_t stride = RoundUp(pages.page_bytes, memory.alignment);
  return RoundUp(std::min(SaturatingProduct(pages_per_bank, stride), kCeiling), chip.granularity);
}

}  // namespace tilefuzz
