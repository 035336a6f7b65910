#include "ops/matmul/blocks.h"

#include <algorithm>
#include <array>

namespace tilefuzz::matmul {
namespace {

// Local rows and unrolled loops keep the sums in vector registers. Several rows keep the adders
// busy.
template <int kRows>
void MultiplyAddRows(const float* left, int64_t left_pitch, std::span<const float> right,
                     float* sums) {
  std::array<float, kRows * kTileSide> lanes;
#pragma GCC unroll 8
  for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = sums[i];
  for (int64_t k = 0; k < std::ssize(right) / kTileSide; ++k) {
#pragma GCC unroll 4
    for (int64_t row = 0; row < kRows; ++row) {
      const float factor = left[row * left_pitch + k];
#pragma GCC unroll 8
      for (int64_t i = 0; i < kTileSide; ++i) {
        lanes[row * kTileSide + i] += factor * right[k * kTileSide + i];
      }
    }
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < lanes.size(); ++i) sums[i] = lanes[i];
}

}  // namespace

OutputBlocks::Block OutputBlocks::operator[](int64_t unit) const {
  const int64_t band = FloorDiv(unit, across());
  const int64_t row = Remainder(band, down()) * height_in_tiles;
  const int64_t column = Remainder(unit, across()) * width_in_tiles;
  return {FloorDiv(band, down()), row, std::min(height_in_tiles, grid.tiles_high - row), column,
          std::min(width_in_tiles, grid.tiles_wide - column)};
}

Kernel WriteBlocks(Core& core, const OutputBlocks& blocks) {
  for (const int64_t unit : core.work()) {
    const OutputBlocks::Block block = blocks[unit];
    for (int64_t i = 0; i < block.rows * block.columns; ++i) {
      const int64_t page = blocks.grid.Page(block.plane, block.first_row + i / block.columns,
                                            block.first_column + i % block.columns);
      core.Write(blocks.stream.operand, page, co_await core.Wait(blocks.stream.buffer));
      core.Pop(blocks.stream.buffer);
    }
  }
}

void MultiplyAdd(std::span<const float> left, int64_t left_pitch, int64_t rows,
                 std::span<const float> right, Tile<float>& sums) {
  Vectorized([=, &sums] {
    constexpr int kRows = 4;
    int64_t row = 0;
    for (; row + kRows <= rows; row += kRows) {
      MultiplyAddRows<kRows>(&left[row * left_pitch], left_pitch, right, &sums[row * kTileSide]);
    }
    for (; row < rows; ++row) {
      MultiplyAddRows<1>(&left[row * left_pitch], left_pitch, right, &sums[row * kTileSide]);
    }
  });
}

}  // namespace tilefuzz::matmul
