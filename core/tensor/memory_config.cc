#include "core/tensor/memory_config.h"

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
    if (orientation == Orientation::kRowMajor) {
      for (int y = range.y0; y <= range.y1; ++y) {
        for (int x = range.x0; x <= range.x1; ++x) cores.push_back({x, y});
      }
    } else {
      for (int x = range.x0; x <= range.x1; ++x) {
        for (int y = range.y0; y <= range.y1; ++y) cores.push_back({x, y});
      }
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
  if (memory.open_shards()) return Cat(memory.buffer, " ", memory.strategy, "-sharded");
  const std::string shards =
      memory.shard_from ? Cat("by ", *memory.shard_from) : ToString(memory.shard_shape);
  return Cat(memory.buffer, " ", memory.strategy, "-sharded ", shards, " on ",
             Join(memory.grid, "+"), " ", memory.orientation);
}

}  // namespace tilefuzz
