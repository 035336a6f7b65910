// What makes a tensor spec valid, one rule a function. The checks apply them all; the device model
// calls them singly, so that a fault can skip one. Each assumes the earlier ones.
#pragma once

#include "core/status.h"
#include "core/tensor/chip.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz {

// No row-major block float, and no sharded host tensor.
absl::Status CheckFormat(const TensorSpec& spec);

// The shard shape has the right rank and is not empty; it is whole tiles if the tensor is tiled;
// height shards span the width, and width shards the height; a block grid is one rectangle.
absl::Status CheckShardShape(const TensorSpec& spec);

// Every shard has a core. ND shards may outnumber the cores.
absl::Status CheckShardCount(const TensorSpec& spec);

// The cores exist, and none is named twice.
absl::Status CheckCores(const TensorSpec& spec, const Chip& chip);

// All of the above, in order. Whether the tensor fits in memory is the allocator's business.
absl::Status CheckPlacement(const TensorSpec& spec, const Chip& chip);

// Whether it is invalid only because its height shards are wider than its row-major rows. Current
// TTNN pads the rows to the shard, where earlier releases refuse.
bool NeedsPaddedRows(const TensorSpec& spec, const Chip& chip);

}  // namespace tilefuzz
