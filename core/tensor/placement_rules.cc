#include "core/tensor/placement_rules.h"

#include <algorithm>

#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"

namespace tilefuzz {
namespace {

bool Overlap(const CoreRange& a, const CoreRange& b) {
  return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

}  // namespace

absl::Status CheckFormat(const TensorSpec& spec) {
  if (IsBlockFloat(spec.dtype) && !spec.tiled()) return Invalid("a block float must be tiled");
  if (spec.memory.on_host() && spec.memory.sharded()) {
    return Invalid("a host tensor cannot be sharded");
  }
  return absl::OkStatus();
}

absl::Status CheckShardShape(const TensorSpec& spec) {
  const MemoryConfig& memory = spec.memory;
  if (!memory.sharded()) return absl::OkStatus();
  const Dims& shard = memory.shard_shape;
  const PaddedShape padded = PaddedShapeOf(spec);
  const bool rank_fits = memory.strategy == Strategy::kNd
                             ? !shard.empty() && shard.size() <= padded.rank()
                             : shard.size() == 2;
  if (!rank_fits) return Invalid("shard shape ", shard, " has the wrong rank for ", padded);
  if (shard.Product() == 0) return Invalid("shard shape ", shard, " is empty");
  if (memory.grid.empty()) return Invalid("the grid has no cores");
  if (spec.tiled() && (shard.Lifted(2)[-2] % kTileSide != 0 || shard[-1] % kTileSide != 0)) {
    return Invalid("shard shape ", shard, " is not whole tiles");
  }
  if (memory.strategy == Strategy::kHeight && shard[1] != padded.width()) {
    return Invalid("a height shard must span the physical width ", padded.width(), ", not ",
                   shard[1]);
  }
  if (memory.strategy == Strategy::kWidth && shard[0] != padded.rows()) {
    return Invalid("a width shard must span the physical height ", padded.rows(), ", not ",
                   shard[0]);
  }
  if (memory.strategy == Strategy::kBlock && memory.grid.size() != 1) {
    return Invalid("a block grid must be one rectangle");
  }
  return absl::OkStatus();
}

absl::Status CheckShardCount(const TensorSpec& spec) {
  const MemoryConfig& memory = spec.memory;
  if (!memory.sharded() || memory.strategy == Strategy::kNd) return absl::OkStatus();
  const Dims shards = ShardCutOf(spec).shards;
  const ShardRoom room = ShardRoomOf(memory);
  if (shards[0] <= room.down && shards[1] <= room.across) return absl::OkStatus();
  if (memory.strategy != Strategy::kBlock) {
    return Invalid("more shards than cores: ", shards.Product(), " on ", CoreCount(memory.grid));
  }
  return shards[0] > room.down
             ? Invalid("more rows of shards than the grid holds: ", shards[0], " on ", room.down)
             : Invalid("more columns of shards than the grid holds: ", shards[1], " on ",
                       room.across);
}

absl::Status CheckCores(const TensorSpec& spec, const Chip& chip) {
  if (!spec.memory.sharded()) return absl::OkStatus();
  const Grid& grid = spec.memory.grid;
  const int banks = chip.memory(spec.memory.buffer).banks;
  if (CoreCount(grid) > banks) {
    return Invalid("more cores than banks: ", CoreCount(grid), " on ", banks);
  }
  const CoreRange all = chip.BankGrid(spec.memory.buffer);
  for (auto range = grid.begin(); range != grid.end(); ++range) {
    if (range->x1 > all.x1 || range->y1 > all.y1) {
      return Invalid("cores ", *range, " reach beyond the chip's ", all);
    }
    if (std::any_of(grid.begin(), range, [&](const CoreRange& a) { return Overlap(a, *range); })) {
      return Invalid("cores ", *range, " overlap an earlier rectangle of the grid");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckPlacement(const TensorSpec& spec, const Chip& chip) {
  RETURN_IF_ERROR(CheckFormat(spec));
  RETURN_IF_ERROR(CheckShardShape(spec));
  RETURN_IF_ERROR(CheckShardCount(spec));
  return CheckCores(spec, chip);
}

bool NeedsPaddedRows(const TensorSpec& spec, const Chip& chip) {
  const Dims& shard = spec.memory.shard_shape;
  if (spec.tiled() || spec.memory.strategy != Strategy::kHeight || shard.size() != 2) return false;
  TensorSpec narrowed = spec;
  narrowed.memory.shard_shape[1] = PaddedShapeOf(spec).width();
  return shard[1] > narrowed.memory.shard_shape[1] && CheckPlacement(narrowed, chip).ok();
}

}  // namespace tilefuzz
