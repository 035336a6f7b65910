// The program that multiplies the windows of a conv by its weights, a tap at a time.
#pragma once

#include <cstdint>

#include "ops/conv/geometry.h"
#include "ops/conv/operands.h"

namespace tilefuzz::conv {

// Each core computes its own shard of `output`, whose rows are the output pixels from `first_pixel`
// on. `halo` is what GatherHalo made for those shards. The program is named after their strategy.
void ConvolveHalo(Device& device, const Geometry& geometry, const Operands& operands,
                  const Tensor& halo, int64_t first_pixel, const Tensor& output);

// Fetches every tap from wherever the input lies. Slow on a chip, but it needs no L1 beyond its
// circular buffers. `output` is the whole of it, in any placement.
void ConvolveStreamed(Device& device, const Geometry& geometry, const Operands& operands,
                      const Tensor& output);

// The most that the circular buffers of either take.
int64_t ConvolveBufferBytes(const Geometry& geometry, const Operands& operands, DType output);

}  // namespace tilefuzz::conv
