// How a shard shape cuts a tensor, and how much of each bank a tensor takes.
#pragma once

#include <cstdint>

#include "core/status.h"
#include "core/tensor/chip.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz {

// A tensor and its shard, both in pages and of one rank: 2, or for ND the padded shape's.
struct ShardCut {
  Dims tensor_in_pages;
  Dims shard_in_pages;
  Dims shards;  // Along each dim. The last one may be short; it keeps its full size in memory.

  int64_t shard_count() const { return shards.Product(); }
  int64_t pages_per_shard() const { return shard_in_pages.Product(); }
  bool uneven() const;
};

// The spec is sharded, and passes CheckShardShape.
ShardCut ShardCutOf(const TensorSpec& spec);

// How many shards down and across the grid has room for, if they are 2-D.
struct ShardRoom {
  int64_t down = 1;
  int64_t across = 1;
};
ShardRoom ShardRoomOf(const MemoryConfig& memory);

// The config with its `shard_from` rule applied to a logical shape. Like TTNN's
// create_sharded_memory_config, the rules know nothing of tiles, and so often give invalid specs.
absl::StatusOr<MemoryConfig> ResolveShardShape(MemoryConfig memory, const Shape& shape);

// The smallest shard shape with which the tensor fits its grid. Not for ND, where any does.
Dims SmallestShardShape(const TensorSpec& spec);

// What the allocator reserves in every bank. The spec is valid, and not on the host.
int64_t BytesPerBank(const TensorSpec& spec, const Chip& chip);

}  // namespace tilefuzz
