// The compute kernel of the reductions. A reducer is made for each group of tiles, is given the
// group's tiles in each of its sweeps, and ends with a tile of results.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>

#include "ops/plan/tile_groups.h"

namespace tilefuzz::reduction {

struct ReduceArgs {
  TileGroups groups;
  int64_t line_elements;
  DType from_dtype;
  DType to_dtype;
  BufferId from;
  BufferId to;
};

struct Group {
  template <Lane T>
  void Mask(int64_t index, Tile<T>& tile, std::type_identity_t<T> value) const {
    const int64_t page = args.groups.Page(number, index);
    FillPadding(tile, args.groups.RowsIn(page), args.groups.ColumnsIn(page), value);
  }

  const ReduceArgs& args;
  const Faults& faults;
  int64_t number;
};

template <Lane T, typename Combine>
constexpr T Identity() {
  using Limits = std::numeric_limits<T>;
  constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (std::same_as<Combine, Larger>) return -kHighest;
  if (std::same_as<Combine, Smaller>) return kHighest;
  return std::same_as<Combine, std::multiplies<>> ? 1 : 0;
}

// sum, prod, max and min.
template <Lane T, typename Combine>
class Fold {
 public:
  using Input = T;
  static constexpr int kSweeps = 1;

  explicit Fold(const Group& group)
      : group_(group), totals_(group.args.groups, group.number, kIdentity) {}

  void Take(int /*sweep*/, int64_t index, Tile<T>& tile) {
    if (!(kAdds && group_.faults.on("sum-skips-padding-mask"))) {
      group_.Mask(index, tile, group_.faults.on("max-pads-with-zero") ? 0 : kIdentity);
    }
    totals_.Add(tile);
  }

  void EndSweep(int /*sweep*/) {
    totals_.Finish();
    if constexpr (kAdds && std::integral<T>) {
      for (T& total : results()) total = WrapInteger(group_.args.from_dtype, total);
    }
  }

  Tile<T>& results() { return totals_.tile(); }
  int64_t lanes() const { return totals_.lanes(); }

 private:
  static constexpr T kIdentity = Identity<T, Combine>();
  static constexpr bool kAdds = std::same_as<Combine, std::plus<>>;

  const Group& group_;
  LineTotals<T, Combine> totals_;
};

template <Lane T>
using Sum = Fold<T, std::plus<>>;
template <Lane T>
using Max = Fold<T, Larger>;
template <Lane T>
using Min = Fold<T, Smaller>;
using Product = Fold<float, std::multiplies<>>;

class Mean : public Sum<float> {
 public:
  explicit Mean(const Group& group) : Fold(group) {
    const TileGroups& groups = group.args.groups;
    const int64_t padded = groups.tiles_each * (groups.along_height ? kTileSide : 1) *
                           (groups.along_width ? kTileSide : 1);
    divisor_ = static_cast<float>(
        group.faults.on("mean-divides-by-padded") ? padded : group.args.line_elements);
  }

  void EndSweep(int sweep) {
    Fold::EndSweep(sweep);
    std::span<float> totals(results().data(), lanes());
    MapLanes(totals, [divisor = divisor_](float total) { return total / divisor; });
  }

 private:
  float divisor_;
};

// The mean first and then the squares of the distances from it, so that nothing cancels.
class Variance {
 public:
  using Input = float;
  static constexpr int kSweeps = 2;

  explicit Variance(const Group& group) : group_(group), mean_(group), squares_(group) {}

  void Take(int sweep, int64_t index, Tile<float>& tile) {
    if (sweep == 0) return mean_.Take(sweep, index, tile);
    std::ranges::transform(tile, mean_.results(), tile.begin(),
                           [](float x, float mean) { return (x - mean) * (x - mean); });
    squares_.Take(sweep, index, tile);
  }

  void EndSweep(int sweep) {
    if (sweep == 0) return mean_.EndSweep(sweep);
    squares_.EndSweep(sweep);
    const int64_t correction = group_.faults.on("variance-divides-by-n") ? 0 : 1;
    const auto divisor =
        static_cast<float>(std::max<int64_t>(group_.args.line_elements - correction, 0));
    MapLanes(results(), [divisor](float total) { return total / divisor; });
  }

  Tile<float>& results() { return squares_.results(); }

 private:
  const Group& group_;
  Mean mean_;
  Sum<float> squares_;
};

class Deviation : public Variance {
 public:
  using Variance::Variance;

  void EndSweep(int sweep) {
    Variance::EndSweep(sweep);
    if (sweep == 0) return;
    MapLanes(results(), [](float variance) { return std::sqrt(variance); });
  }
};

// The maximum first, and then the lowest position in the line that holds it.
template <Lane T>
class ArgMax {
 public:
  using Input = T;
  static constexpr int kSweeps = 2;

  explicit ArgMax(const Group& group)
      : group_(group), max_(group), positions_(group.args.groups, group.number, kNowhere) {}

  void Take(int sweep, int64_t index, Tile<T>& tile) {
    if (sweep == 0) return max_.Take(sweep, index, tile);
    positions_.Add(PositionsOfMax(index, tile));
  }

  void EndSweep(int sweep) { sweep == 0 ? max_.EndSweep(sweep) : positions_.Finish(); }

  Tile<int64_t>& results() { return positions_.tile(); }

 private:
  static constexpr int64_t kNowhere = Identity<int64_t, Smaller>();

  Tile<int64_t> PositionsOfMax(int64_t index, const Tile<T>& tile) {
    const TileGroups& groups = group_.args.groups;
    const int64_t page = groups.Page(group_.number, index);
    const int64_t line_width = groups.along_width ? groups.grid.width : 1;
    const int64_t row_step = groups.along_height ? line_width : 0;
    const int64_t column_step = groups.along_width ? 1 : 0;
    const int64_t first = FirstPosition(index);
    const int64_t rows = groups.RowsIn(page);
    const int64_t columns = groups.ColumnsIn(page);

    Tile<int64_t> positions;
    positions.fill(kNowhere);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < columns; ++column) {
        const int64_t i = row * kTileSide + column;
        const bool is_max = tile[i] == max_.results()[i] || std::isnan(tile[i]);
        if (is_max) positions[i] = first + row * row_step + column * column_step;
      }
    }
    return positions;
  }

  // Of a tile's top left element, in its line.
  int64_t FirstPosition(int64_t index) const {
    const TileGroups& groups = group_.args.groups;
    const TileGrid line = TileGrid::Of(
        {groups.along_height ? groups.grid.height : 1, groups.along_width ? groups.grid.width : 1});
    const int64_t row = line.PlaneOf(index) * line.height + line.RowOf(index) * kTileSide;
    return row * line.width + line.ColumnOf(index) * kTileSide;
  }

  const Group& group_;
  Max<T> max_;
  LineTotals<int64_t, Smaller> positions_;
};

template <typename Reducer>
Kernel ReduceGroups(Core& core, const ReduceArgs& args) {
  const TileGrid& totals = args.groups.totals;
  Tile<typename Reducer::Input> tile;
  for (const int64_t number : core.work()) {
    const Group group = {args, core.faults(), number};
    Reducer reducer(group);
    for (int sweep = 0; sweep < Reducer::kSweeps; ++sweep) {
      for (int64_t index = 0; index < args.groups.tiles_each; ++index) {
        const Bytes from = co_await core.Wait(args.from);
        Unpack(args.from_dtype, from, tile);
        core.Pop(args.from);
        reducer.Take(sweep, index, tile);
      }
      reducer.EndSweep(sweep);
    }
    const Bytes to = co_await core.Reserve(args.to);
    Pack(args.to_dtype, reducer.results(), totals.ColumnsIn(totals.ColumnOf(number)), to);
    core.Push(args.to);
  }
}

}  // namespace tilefuzz::reduction
