// What the kernels of matmul and conv share: each core computes blocks of output tiles, as sums of
// products.
#pragma once

#include <cstdint>
#include <span>

#include "ops/plan/pages.h"

namespace tilefuzz::matmul {

// An output cut into blocks, numbered row by row in each plane. A unit of work is one block.
struct OutputBlocks {
  // In tiles. A block at the edge may be short.
  struct Block {
    int64_t plane;
    int64_t first_row;
    int64_t rows;
    int64_t first_column;
    int64_t columns;
  };

  int64_t down() const { return CeilDiv(grid.tiles_high, height_in_tiles); }
  int64_t across() const { return CeilDiv(grid.tiles_wide, width_in_tiles); }
  int64_t units() const { return grid.planes * down() * across(); }
  Block operator[](int64_t unit) const;

  TileGrid grid;
  int64_t height_in_tiles;
  int64_t width_in_tiles;
  DType dtype;
  PageStream stream;
};

// Takes the tiles of each block row by row.
Kernel WriteBlocks(Core& core, const OutputBlocks& blocks);

// Adds left x right to the first `rows` rows of `sums`. A row of `left` starts every `left_pitch`
// elements, and `right` is rows of kTileSide, whose number is the length of the inner dim.
void MultiplyAdd(std::span<const float> left, int64_t left_pitch, int64_t rows,
                 std::span<const float> right, Tile<float>& sums);

}  // namespace tilefuzz::matmul
