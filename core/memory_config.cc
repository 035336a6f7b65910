#include "core/memory_config.h"

#include "core/text.h"

namespace tilefuzz {

int64_t CoreCount(const Grid& grid) {
  int64_t count = 0;
  for (const CoreRange& range : grid) count += int64_t{range.columns()} * range.rows();
  return count;
}

std::vector<CoreCoord> CoresInOrder(const Grid& grid, Orientation orientation) {
  std::vector<CoreCoord> cores;
  cores.reserve(CoreCount(grid));
  for (const CoreRange& range : grid) {
    for (int i = 0; i < range.columns() * range.rows(); ++i) {
      cores.push_back(
          orientation == Orientation::kRowMajor
              ? CoreCoord{range.x0 + i % range.columns(), range.y0 + i / range.columns()}
              : CoreCoord{range.x0 + i / range.rows(), range.y0 + i % range.rows()});
    }
  }
  return cores;
}

Grid FirstCores(int count, int columns) {
  Grid grid;
  const int full_rows = count / columns;
  if (full_rows > 0) grid.push_back({0, 0, columns - 1, full_rows - 1});
  if (count % columns > 0) grid.push_back({0, full_rows, count % columns - 1, full_rows});
  return grid;
}

std::string ToString(const CoreCoord& core) { return Cat("(", core.x, ",", core.y, ")"); }

std::string ToString(const CoreRange& range) {
  return Cat(CoreCoord{range.x0, range.y0}, "-", CoreCoord{range.x1, range.y1});
}

std::string ToString(const MemoryConfig& memory) {
  if (!memory.sharded()) return Cat(memory.buffer);
  const std::string shards =
      memory.shard_from ? Cat("by ", *memory.shard_from) : ToString(memory.shard_shape);
  return Cat(memory.buffer, " ", memory.strategy, "-sharded ", shards, " on ",
             Join(memory.grid, "+"), " ", memory.orientation);
}

}  // namespace tilefuzz
