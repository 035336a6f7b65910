// Kernels that stream whole pages, and what compute kernels need to work on tiles.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/tensor/number_format.h"
#include "core/tensor/tile.h"
#include "core/vectorized.h"
#include "device_model/program.h"

namespace tilefuzz {

// An operand, and the circular buffer through which its pages go.
struct PageStream {
  OperandId operand;
  BufferId buffer;
};

// These add the operand and a buffer of `pages` of its pages, but no kernel.
PageStream AddPageInput(Program& program, const Tensor& tensor, int64_t pages = 2);
PageStream AddPageOutput(Program& program, const Tensor& tensor, int64_t pages = 2);

// A unit of the core's work is a page.
Kernel ReadPages(Core& core, const PageStream& stream);
Kernel WritePages(Core& core, const PageStream& stream);

// Where the logical elements of a tiled tensor lie. Tiles are numbered as its pages.
struct TileGrid {
  static TileGrid Of(const Shape& shape) {
    return {shape.planes(), shape.height(), shape.width(), TilesFor(shape.height()),
            TilesFor(shape.width())};
  }

  int64_t tiles() const { return planes * tiles_high * tiles_wide; }
  int64_t Page(int64_t plane, int64_t tile_row, int64_t tile_column) const {
    return (plane * tiles_high + tile_row) * tiles_wide + tile_column;
  }
  int64_t PlaneOf(int64_t page) const { return FloorDiv(page, tiles_high * tiles_wide); }
  int64_t RowOf(int64_t page) const { return Remainder(FloorDiv(page, tiles_wide), tiles_high); }
  int64_t ColumnOf(int64_t page) const { return Remainder(page, tiles_wide); }
  // How many rows, or columns, of such a tile are not padding.
  int64_t RowsIn(int64_t tile_row) const { return LanesIn(height, tile_row); }
  int64_t ColumnsIn(int64_t tile_column) const { return LanesIn(width, tile_column); }
  static int64_t LanesIn(int64_t size, int64_t tile) {
    return std::clamp<int64_t>(size - tile * kTileSide, 0, kTileSide);
  }

  int64_t planes = 0;
  int64_t height = 0;
  int64_t width = 0;
  int64_t tiles_high = 0;
  int64_t tiles_wide = 0;
};

// Replaces each value of a tile or a span with what `function` makes of it.
template <typename Lanes, typename Function>
void MapLanes(Lanes& lanes, Function function) {
  VectorizedFor(std::ssize(lanes),
                [function, values = lanes.data()](int64_t i) { values[i] = function(values[i]); });
}

// Sets columns [first, last) of the first `rows` rows.
template <Lane T>
void FillColumns(Tile<T>& tile, int64_t rows, int64_t first, int64_t last,
                 std::type_identity_t<T> value) {
  if (first >= last) return;
  // Selecting in a whole row takes a few vector instructions, however many columns are set.
  VectorizedFor(rows, [=, lanes = tile.data(), begin = static_cast<int>(first),
                       end = static_cast<int>(last)](int64_t row) {
    T* const line = lanes + row * kTileSide;
    for (int i = 0; i < kTileSide; ++i) line[i] = i >= begin && i < end ? value : line[i];
  });
}

// Sets all but the first `rows` x `columns` elements.
template <Lane T>
void FillPadding(Tile<T>& tile, int64_t rows, int64_t columns, std::type_identity_t<T> value) {
  FillColumns(tile, rows, columns, kTileSide, value);
  VectorizedFor(kTileElements - rows * kTileSide,
                [value, rest = tile.data() + rows * kTileSide](int64_t i) { rest[i] = value; });
}

// Copies the first row down, or the first column across, or both, over the first `rows` rows.
template <Lane T>
void BroadcastInTile(Tile<T>& tile, int64_t rows, bool down, bool across) {
  for (int64_t row = 0; row < rows; ++row) {
    T* const lanes = &tile[row * kTileSide];
    if (down && row > 0) {
      std::copy_n(tile.begin(), kTileSide, lanes);
    } else if (across) {
      std::fill_n(lanes + 1, kTileSide - 1, lanes[0]);
    }
  }
}

template <Lane T>
void Unpack(DType dtype, Bytes page, Tile<T>& tile) {
  UnpackTile(dtype, page.First(TileBytes(dtype)).data(), tile);
}

// Only the first `columns` hold data. In a block float the padding beside them is zeroed first, or
// it would decide their exponent. All other padding is packed as it is.
template <Lane T>
void Pack(DType dtype, Tile<T>& tile, int64_t columns, Bytes page) {
  if (IsBlockFloat(dtype)) FillColumns(tile, kTileSide, columns, RoundUp(columns, kBlockSize), 0);
  PackTile(dtype, tile, page.First(TileBytes(dtype)).data());
}

// The same for row-major elements.
template <Lane T>
void Unpack(DType dtype, Bytes bytes, std::span<T> values) {
  const int64_t count = std::ssize(values);
  UnpackElements(dtype, bytes.First(count * ElementBytes(dtype)).data(), count, values.data());
}

template <Lane T>
void Pack(DType dtype, std::span<T> values, Bytes bytes) {
  const int64_t count = std::ssize(values);
  PackElements(dtype, values.data(), count, bytes.First(count * ElementBytes(dtype)).data());
}

}  // namespace tilefuzz
