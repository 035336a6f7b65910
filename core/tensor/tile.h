// The 32x32 tile, and the bytes that tiles and rows are stored as. A stored tile is four faces (top
// left, top right, bottom left, bottom right), each row by row.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "core/arithmetic.h"
#include "core/tensor/dtype.h"

namespace tilefuzz {

inline constexpr int64_t kTileSide = 32;
inline constexpr int64_t kFaceSide = 16;
inline constexpr int64_t kTileElements = kTileSide * kTileSide;

constexpr int64_t TilesFor(int64_t elements) { return CeilDiv(elements, kTileSide); }

// What elements are unpacked into. Kernels use float, or int64_t for integer dtypes; the host uses
// double, which holds every dtype exactly.
template <typename T>
concept Lane = std::same_as<T, float> || std::same_as<T, int64_t> || std::same_as<T, double>;

// An unpacked tile, row by row: element (row, column) is at row * kTileSide + column.
template <Lane T>
using Tile = std::array<T, kTileElements>;

// Packing rounds as in number_format.h. Either of a kernel's lane types goes with any dtype.
template <Lane T>
void PackTile(DType dtype, const Tile<T>& tile, std::byte* bytes);
template <Lane T>
void UnpackTile(DType dtype, const std::byte* bytes, Tile<T>& tile);

// The part of a row-major host tensor that lies in one tile, from its top left corner.
struct Patch {
  int64_t rows;
  int64_t columns;
  int64_t pitch;  // From one row to the next, in elements.
};

// For a block float. The rest of the tile is `padding`, or 0 where it shares an exponent with the
// patch.
void PackPatch(DType dtype, const double* values, Patch patch, double padding, std::byte* bytes);
void UnpackPatch(DType dtype, const std::byte* bytes, Patch patch, double* values);

// For any other dtype, whose elements need no conversion. The rest of the tile is `padding`.
void CopyPatchToTile(DType dtype, const std::byte* elements, Patch patch, double padding,
                     std::byte* tile);
void CopyTileToPatch(DType dtype, const std::byte* tile, Patch patch, std::byte* elements);

// Packs `count` row-major elements. The dtype is not a block float. Doubles are the host's values,
// which it has quantised: they are not rounded to bfloat16 again.
template <Lane T>
void PackElements(DType dtype, const T* values, int64_t count, std::byte* bytes);
template <Lane T>
void UnpackElements(DType dtype, const std::byte* bytes, int64_t count, T* values);

// The same for a tile's rows, which start `pitch_bytes` apart.
template <Lane T>
void PackRows(DType dtype, const Tile<T>& tile, int64_t rows, int64_t pitch_bytes,
              std::byte* bytes);
template <Lane T>
void UnpackRows(DType dtype, const std::byte* bytes, int64_t pitch_bytes, Tile<T>& tile);

// Between such rows and a packed tile of the same dtype, with no conversion.
void CopyRowsToTile(DType dtype, const std::byte* rows, int64_t pitch_bytes, std::byte* tile);
void CopyTileToRows(DType dtype, const std::byte* tile, int64_t count, int64_t pitch_bytes,
                    std::byte* rows);

}  // namespace tilefuzz
