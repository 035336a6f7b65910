// The compute kernel of softmax and the norms. A normalizer is made for each group of tiles. It
// measures the group's lines in its first sweeps, and in one more rescales each tile in place.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>

#include "ops/plan/tile_groups.h"

namespace tilefuzz::normalization {

struct TileBuffer {
  BufferId id;
  DType dtype;
};

struct NormalizeArgs {
  TileGroups groups;
  TileBuffer from;
  TileBuffer to;
  // Whether `from` holds a whole group for all sweeps. If not, the group comes anew for each.
  bool resident;
  float epsilon;
  std::optional<TileBuffer> weight;
  std::optional<TileBuffer> bias;
};

class Softmax {
 public:
  static constexpr int kMeasuringSweeps = 2;

  Softmax(const NormalizeArgs& args, const Faults& faults, int64_t group)
      : groups_(args.groups),
        faults_(faults),
        max_(groups_, group, kLowest),
        sum_(groups_, group, 0) {}

  void Measure(int sweep, int64_t page, Tile<float>& tile) {
    if (sweep == 0) {
      if (!faults_.on("softmax-max-sees-padding")) Mask(page, tile, kLowest);
      return max_.Add(tile);
    }
    Exponentiate(page, tile);
    Mask(page, tile, 0);
    sum_.Add(tile);
  }

  void EndSweep(int sweep) { sweep == 0 ? max_.Finish() : sum_.Finish(); }

  void Rescale(int64_t page, Tile<float>& tile) {
    Exponentiate(page, tile);
    for (int64_t i = 0; i < sum_.lanes(); ++i) tile[i] /= sum_.tile()[i];
  }

 private:
  static constexpr float kLowest = -std::numeric_limits<float>::infinity();

  void Mask(int64_t page, Tile<float>& tile, float value) const {
    FillPadding(tile, groups_.RowsIn(page), groups_.ColumnsIn(page), value);
  }

  void Exponentiate(int64_t page, Tile<float>& tile) {
    const int64_t lanes = groups_.RowsIn(page) * kTileSide;
    const int64_t columns = groups_.ColumnsIn(page);
    for (int64_t row = 0; row < lanes; row += kTileSide) {
      for (int64_t i = row; i < row + columns; ++i) tile[i] = std::exp(tile[i] - max_.tile()[i]);
    }
  }

  const TileGroups& groups_;
  const Faults& faults_;
  LineTotals<float, Larger> max_;
  LineTotals<float, std::plus<>> sum_;
};

// layer_norm if it is centered. If not, the mean stays 0, which makes it rms_norm.
template <bool kCentered>
class Norm {
 public:
  static constexpr int kMeasuringSweeps = kCentered ? 2 : 1;

  Norm(const NormalizeArgs& args, const Faults& faults, int64_t group)
      : grid_(args.groups.grid),
        epsilon_(args.epsilon),
        summed_width_(faults.on("norm-assumes-zero-padding") ? grid_.tiles_wide * kTileSide
                                                             : grid_.width),
        mean_(args.groups, group, 0),
        scale_(args.groups, group, 0) {}

  void Measure(int sweep, int64_t page, Tile<float>& tile) {
    if (!FindsMean(sweep)) {
      for (int64_t i = 0; i < mean_.lanes(); ++i) {
        tile[i] = (tile[i] - mean_.tile()[i]) * (tile[i] - mean_.tile()[i]);
      }
    }
    FillPadding(tile, kTileSide, TileGrid::LanesIn(summed_width_, grid_.ColumnOf(page)), 0);
    (FindsMean(sweep) ? mean_ : scale_).Add(tile);
  }

  void EndSweep(int sweep) {
    const auto width = static_cast<float>(grid_.width);
    if (FindsMean(sweep)) {
      mean_.Finish();
      for (int64_t i = 0; i < mean_.lanes(); ++i) mean_.tile()[i] /= width;
      return;
    }
    scale_.Finish();
    // Each zero that was summed beyond the row has added the square of the mean.
    const auto zeros = static_cast<float>(summed_width_ - grid_.width);
    for (int64_t i = 0; i < scale_.lanes(); ++i) {
      const float squares = scale_.tile()[i] - zeros * mean_.tile()[i] * mean_.tile()[i];
      scale_.tile()[i] = 1 / std::sqrt(squares / width + epsilon_);
    }
  }

  void Rescale(int64_t /*page*/, Tile<float>& tile) {
    for (int64_t i = 0; i < scale_.lanes(); ++i) {
      tile[i] = (tile[i] - mean_.tile()[i]) * scale_.tile()[i];
    }
  }

 private:
  static bool FindsMean(int sweep) { return kCentered && sweep == 0; }

  const TileGrid& grid_;
  float epsilon_;
  int64_t summed_width_;
  LineTotals<float, std::plus<>> mean_;
  LineTotals<float, std::plus<>> scale_;
};

// Combines each row of `tile` with the first row of a weight's or a bias's page.
template <typename Combine>
void ApplyToRows(DType dtype, Bytes page, Tile<float>& tile) {
  Tile<float> parameter;
  Unpack(dtype, page, parameter);
  for (int64_t row = 0; row < kTileElements; row += kTileSide) {
    for (int64_t i = 0; i < kTileSide; ++i) tile[row + i] = Combine()(tile[row + i], parameter[i]);
  }
}

template <typename Normalizer>
Kernel NormalizeGroups(Core& core, const NormalizeArgs& args) {
  const int64_t tiles = args.groups.tiles_each;
  const int64_t tiles_held = args.resident ? tiles : 1;
  const int64_t tile_bytes = TileBytes(args.from.dtype);
  Tile<float> tile;
  for (const int64_t group : core.work()) {
    Normalizer normalizer(args, core.faults(), group);
    for (int64_t step = 0; step < (Normalizer::kMeasuringSweeps + 1) * tiles; ++step) {
      const auto sweep = static_cast<int>(step / tiles);
      const int64_t page = args.groups.Page(group, step % tiles);
      const Bytes held = co_await core.Wait(args.from.id, tiles_held);
      Unpack(args.from.dtype, held.Sub(step % tiles_held * tile_bytes, tile_bytes), tile);
      if (!args.resident) core.Pop(args.from.id);
      if (sweep < Normalizer::kMeasuringSweeps) {
        normalizer.Measure(sweep, page, tile);
        if (step % tiles == tiles - 1) normalizer.EndSweep(sweep);
        continue;
      }
      normalizer.Rescale(page, tile);
      if (args.weight) {
        const Bytes weight = co_await core.Wait(args.weight->id);
        ApplyToRows<std::multiplies<>>(args.weight->dtype, weight, tile);
        core.Pop(args.weight->id);
      }
      if (args.bias) {
        const Bytes bias = co_await core.Wait(args.bias->id);
        ApplyToRows<std::plus<>>(args.bias->dtype, bias, tile);
        core.Pop(args.bias->id);
      }
      const Bytes to = co_await core.Reserve(args.to.id);
      Pack(args.to.dtype, tile, args.groups.ColumnsIn(page), to);
      core.Push(args.to.id);
    }
    if (args.resident) core.Pop(args.from.id, tiles);
  }
}

}  // namespace tilefuzz::normalization
