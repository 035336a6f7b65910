// Fitting a conv into L1. A slice is a run of output pixels, which may begin and end anywhere in a
// batch, an image or a row; its activations and its output are sharded in L1 together.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/conv/geometry.h"
#include "ops/conv/operands.h"

namespace tilefuzz::conv {

struct Slice {
  int64_t pixels() const { return output.shape.height(); }
  Strategy strategy() const { return output.memory.strategy; }

  TensorSpec activations;  // Tiled pixels on the 1x1 path, and else a halo.
  TensorSpec output;
  int64_t tensor_bytes;  // Of both, in each bank.
  int64_t buffer_bytes;
};

struct SlicePlanner {
  Slice Plan(Strategy strategy, int64_t pixels) const;
  // Beside what is in L1 now.
  bool Fits(const Slice& slice) const;

  // All of the conv in the strategy that takes the least L1, whether it fits or not.
  Slice Whole() const;
  // The longest slice that fits. Nothing if there is none, or too many would be needed.
  std::optional<Slice> Longest() const;

  const Device& device;
  const Geometry& geometry;
  const Operands& operands;
  DType output_dtype;
  std::vector<Strategy> strategies;  // To choose from. The earlier wins a tie.
};

}  // namespace tilefuzz::conv
