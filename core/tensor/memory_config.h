// Where a tensor lives: which memory, and how it is spread over cores.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/shape.h"

namespace tilefuzz {

enum class Buffer : uint8_t { kDram, kL1, kHost };
enum class Strategy : uint8_t { kInterleaved, kHeight, kWidth, kBlock, kNd };
enum class Orientation : uint8_t { kRowMajor, kColMajor };
// The two ways in which TTNN's create_sharded_memory_config derives a shard shape.
enum class ShardFrom : uint8_t { kDivide, kHeightAndWidth };

constexpr std::array<std::string_view, 3> EnumNames(Buffer) { return {"dram", "l1", "host"}; }
constexpr std::array<std::string_view, 5> EnumNames(Strategy) {
  return {"interleaved", "height", "width", "block", "nd"};
}
constexpr std::array<std::string_view, 2> EnumNames(Orientation) {
  return {"row_major", "col_major"};
}
constexpr std::array<std::string_view, 2> EnumNames(ShardFrom) {
  return {"divide", "height_and_width"};
}

// In a DRAM grid, "core" (x, 0) means bank x.
struct CoreCoord {
  int x = 0;
  int y = 0;

  friend bool operator==(const CoreCoord&, const CoreCoord&) = default;
};

// An inclusive rectangle of cores.
struct CoreRange {
  int x0 = 0;
  int y0 = 0;
  int x1 = 0;
  int y1 = 0;

  int columns() const { return x1 - x0 + 1; }
  int rows() const { return y1 - y0 + 1; }
  friend bool operator==(const CoreRange&, const CoreRange&) = default;
};

using Grid = std::vector<CoreRange>;

int64_t CoreCount(const Grid& grid);

// The order in which shards are dealt: rectangle by rectangle, x fastest if row-major, else y.
std::vector<CoreCoord> CoresInOrder(const Grid& grid, Orientation orientation);

// The first `count` cores, row by row, of a grid with this many columns: one or two rectangles.
Grid FirstCores(int count, int columns);

struct MemoryConfig {
  Buffer buffer = Buffer::kDram;
  Strategy strategy = Strategy::kInterleaved;
  Grid grid;
  // In elements: [height, width], or for ND up to one entry for each dim.
  Dims shard_shape;
  Orientation orientation = Orientation::kRowMajor;
  // In a case, the alternative to `shard_shape`. Targets get configs with the shape filled in.
  std::optional<ShardFrom> shard_from;

  bool sharded() const { return strategy != Strategy::kInterleaved; }
  // A step may ask for a strategy and leave the grid and the shards to the op.
  bool open_shards() const { return sharded() && grid.empty(); }
  bool on_host() const { return buffer == Buffer::kHost; }
  friend bool operator==(const MemoryConfig&, const MemoryConfig&) = default;
};

std::string ToString(const CoreCoord& core);
std::string ToString(const CoreRange& range);
std::string ToString(const MemoryConfig& memory);

}  // namespace tilefuzz
