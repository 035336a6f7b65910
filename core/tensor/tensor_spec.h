// A tensor's shape, dtype, layout and memory, and the pages that follow from them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/tensor/dtype.h"
#include "core/tensor/memory_config.h"
#include "core/tensor/shape.h"

namespace tilefuzz {

enum class Layout : uint8_t { kTile, kRowMajor };

constexpr std::array<std::string_view, 2> EnumNames(Layout) { return {"tile", "row_major"}; }

struct TensorSpec {
  Shape shape;
  DType dtype = DType::kBfloat16;
  Layout layout = Layout::kTile;
  MemoryConfig memory;

  bool tiled() const { return layout == Layout::kTile; }
  friend bool operator==(const TensorSpec&, const TensorSpec&) = default;
};

// Tiles pad each plane to multiples of 32, and give ranks 0 and 1 a padded rank of 2. Rows that are
// cut into shards are padded to a multiple of the shard's width.
PaddedShape PaddedShapeOf(const TensorSpec& spec);

// A page is a tile, a row, or a shard-wide piece of a row. Pages are numbered row by row over the
// physical shape, which is the padded shape with all dims but the last multiplied together.
struct PageGrid {
  int64_t page_height = 0;
  int64_t page_width = 0;
  int64_t page_bytes = 0;
  int64_t pages_high = 0;
  int64_t pages_wide = 0;

  int64_t pages() const { return pages_high * pages_wide; }
};

PageGrid PageGridOf(const TensorSpec& spec);

// "[1, 49[64], 576] bfloat16 tile dram".
std::string ToString(const TensorSpec& spec);

}  // namespace tilefuzz
