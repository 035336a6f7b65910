#include "ops/matmul/blocks.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tilefuzz::matmul {
namespace {

// The sums stay in registers while K is walked.
template <int kRows, int kBytes>
void MultiplyAddRows(const float* left, int64_t left_pitch, std::span<const float> right,
                     float* sums) {
  constexpr int64_t kLanes = kBytes / sizeof(float);
  constexpr int64_t kVectors = kTileSide / kLanes;
  std::array<Vector<float, kBytes>, kRows * kVectors> totals;
#pragma GCC unroll 8
  for (size_t i = 0; i < totals.size(); ++i) std::memcpy(&totals[i], sums + i * kLanes, kBytes);
  for (int64_t k = 0; k < std::ssize(right) / kTileSide; ++k) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < kVectors; ++i) {
      Vector<float, kBytes> factors;
      std::memcpy(&factors, &right[k * kTileSide + i * kLanes], kBytes);
#pragma GCC unroll 4
      for (int64_t row = 0; row < kRows; ++row) {
        totals[row * kVectors + i] += left[row * left_pitch + k] * factors;
      }
    }
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < totals.size(); ++i) std::memcpy(sums + i * kLanes, &totals[i], kBytes);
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
  Vectorized([=, &sums]<int kBytes>(VectorWidth<kBytes>) {
    constexpr int kRows = kBytes / 16;  // Their sums fill eight registers.
    int64_t row = 0;
    for (; row + kRows <= rows; row += kRows) {
      MultiplyAddRows<kRows, kBytes>(&left[row * left_pitch], left_pitch, right,
                                     &sums[row * kTileSide]);
    }
    for (; row < rows; ++row) {
      MultiplyAddRows<1, kBytes>(&left[row * left_pitch], left_pitch, right,
                                 &sums[row * kTileSide]);
    }
  });
}

}  // namespace tilefuzz::matmul
