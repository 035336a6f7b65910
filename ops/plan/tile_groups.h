// Working along some dims of a tiled tensor. The tiles that differ only in those dims are a group,
// and a group is a unit of work. Inside it, the elements that differ only in them are a line.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "ops/plan/pages.h"

namespace tilefuzz {

struct TileGroups {
  // Some dims of the tensor, counted in tiles, and how many pages a step along each one skips.
  struct Walk {
    // A position beyond the last is located as if the outermost dim went on.
    int64_t Page(int64_t position) const;

    Dims sizes;
    Dims strides;
  };

  // `along` has a flag for each dim of `shape`, whose rank is 2 or more.
  static TileGroups Of(const Shape& shape, const Dims& along);

  int64_t Page(int64_t group, int64_t tile) const { return across.Page(group) + within.Page(tile); }
  // How many rows, or columns, of that page of the tensor are not padding.
  int64_t RowsIn(int64_t page) const { return grid.RowsIn(grid.RowOf(page)); }
  int64_t ColumnsIn(int64_t page) const { return grid.ColumnsIn(grid.ColumnOf(page)); }
  // How many rows of a group's tiles belong to some line.
  int64_t RowsOfLines(int64_t group) const {
    return along_height ? kTileSide : totals.RowsIn(totals.RowOf(group));
  }

  TileGrid grid;
  TileGrid totals;  // Of a tensor with an element for each line. Its page n belongs to group n.
  Walk across;
  Walk within;
  int64_t count = 0;
  int64_t tiles_each = 0;
  bool along_height = false;
  bool along_width = false;
};

// An operand whose tiles go through a circular buffer group by group, each group `sweeps` times.
struct GroupStream {
  PageStream pages;
  TileGroups groups;
  int sweeps = 1;
};

Kernel ReadGroups(Core& core, const GroupStream& stream);
Kernel WriteGroups(Core& core, const GroupStream& stream);

// Whether each group is a row of tiles in one core's L1. If so, the next two can give it to that
// core, which reads it with no transfer.
bool GroupsLieInShards(const TileGroups& groups, const TensorSpec& spec);
std::vector<CoreWork> SplitGroupsByShard(const TileGroups& groups, const TensorSpec& spec);
Kernel ReadGroupsInShard(Core& core, const GroupStream& stream);

// NaN wins, as in torch.
struct Larger {
  template <Lane T>
  T operator()(T a, T b) const {
    return b > a || std::isnan(b) ? b : a;
  }
};

struct Smaller {
  template <Lane T>
  T operator()(T a, T b) const {
    return b < a || std::isnan(b) ? b : a;
  }
};

// Combines the elements of each line of one group: tile with tile first, and then inside the tile.
template <Lane T, typename Combine>
class LineTotals {
 public:
  LineTotals(const TileGroups& groups, int64_t group, T identity)
      : groups_(groups), lanes_(groups.RowsOfLines(group) * kTileSide) {
    FillPadding(totals_, 0, kTileSide, identity);
  }

  // How many of a tile's first elements matter. The rest are rows of padding.
  int64_t lanes() const { return lanes_; }

  // The caller has masked the padding.
  void Add(const Tile<T>& tile) {
    Vectorized([&] { CombineInto(totals_.data(), tile.data(), lanes_); });
  }

  // After this, each element of tile() is the total of the line that runs through it.
  void Finish() {
    Vectorized([this] {
      for (int64_t row = 0; groups_.along_width && row < lanes_; row += kTileSide) {
        std::fill_n(&totals_[row], kTileSide, Fold<kTileSide, 1>(&totals_[row])[0]);
      }
      if (!groups_.along_height) return;
      const std::array<T, kTileSide> columns = Fold<kTileElements, kTileSide>(totals_.data());
      for (int64_t row = 0; row < kTileElements; row += kTileSide) {
        for (int64_t i = 0; i < kTileSide; ++i) totals_[row + i] = columns[i];
      }
    });
  }

  Tile<T>& tile() { return totals_; }

 private:
  static void CombineInto(T* __restrict totals, const T* __restrict values, int64_t count) {
    for (int64_t i = 0; i < count; ++i) totals[i] = Combine()(totals[i], values[i]);
  }

  // Folds the values in halves until `kRun` are left.
  template <int64_t kCount, int64_t kRun>
  static std::array<T, kRun> Fold(const T* values) {
    std::array<T, kCount / 2> half;
    for (int64_t i = 0; i < kCount / 2; ++i) half[i] = Combine()(values[i], values[i + kCount / 2]);
    if constexpr (kCount / 2 == kRun) {
      return half;
    } else {
      return Fold<kCount / 2, kRun>(half.data());
    }
  }

  const TileGroups& groups_;
  int64_t lanes_;
  Tile<T> totals_;
};

}  // namespace tilefuzz
