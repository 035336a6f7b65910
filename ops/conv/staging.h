// The programs that bring a slice's activations to L1, and take its output away.
#pragma once

#include <cstdint>

#include "ops/conv/geometry.h"

namespace tilefuzz::conv {

// Fills each shard of `halo` with the run of padded input that the windows of `pixels_per_shard`
// output pixels cover, in the shard's channels. The first shard starts at output `first_pixel`.
void GatherHalo(Device& device, const Geometry& geometry, const Tensor& pixels, int64_t first_pixel,
                int64_t pixels_per_shard, const Tensor& halo);

// Copies as many rows as the shorter tensor has. Both are tiled, of one width and dtype, and the
// first rows are multiples of 32.
void CopyTileRows(Device& device, const Tensor& from, int64_t from_row, const Tensor& to,
                  int64_t to_row);

}  // namespace tilefuzz::conv
