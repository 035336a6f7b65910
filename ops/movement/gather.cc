#include "ops/movement/gather.h"

#include <algorithm>

#include "core/tensor/tile.h"

namespace tilefuzz::movement {
namespace {

bool IsTileAligned(const Axis& axis) {
  const auto aligned = [](int64_t elements) { return elements % kTileSide == 0; };
  return axis.source_dim >= -2 && axis.step == 1 && aligned(axis.start) && aligned(axis.before) &&
         aligned(axis.origin) && (aligned(axis.period) || axis.size <= axis.period);
}

Axis InTiles(const Axis& axis) {
  return {.source_dim = axis.source_dim,
          .size = TilesFor(axis.size),
          .start = axis.start / kTileSide,
          .period = TilesFor(axis.period),
          .before = axis.before / kTileSide,
          .count = TilesFor(axis.count),
          .origin = axis.origin / kTileSide};
}

Dims TileStrides(const Shape& shape, int rank) {
  Dims tiles = shape.dims().Lifted(rank);
  for (const int dim : {-2, -1}) tiles[dim] = TilesFor(tiles[dim]);
  return tiles.Strides();
}

Dims RowStrides(const Shape& shape, int rank) {
  Dims strides = shape.dims().Lifted(rank).Slice(0, rank - 1).Strides();
  strides.push_back(0);
  return strides;
}

Dims ForEachAxis(const Gather& gather, const Dims& input_strides) {
  Dims strides;
  for (const Axis& axis : gather.axes()) strides.push_back(input_strides[axis.source_dim]);
  return strides;
}

}  // namespace

Gather::Gather(const Shape& shape) : rank_(std::max(shape.rank(), 2)) {
  const Dims dims = shape.dims().Lifted(rank_);
  for (int dim = -rank_; dim < 0; ++dim) (*this)[dim] = {.source_dim = dim, .size = dims[dim]};
}

Dims Gather::sizes() const {
  Dims sizes;
  for (const Axis& axis : axes()) sizes.push_back(axis.size);
  return sizes;
}

bool Gather::KeepsOuterDims() const {
  for (int dim = -rank_; dim < -2; ++dim) {
    if ((*this)[dim].source_dim != dim) return false;
  }
  return true;
}

bool Gather::KeepsTiles() const { return std::ranges::all_of(axes().last(2), IsTileAligned); }

Key Gather::key() const {
  Key key(fill, chunk_elements);
  for (const Axis& a : axes()) {
    key.Add(Key(a.source_dim, a.size, a.start, a.step, a.period, a.before, a.count, a.origin));
  }
  return key;
}

Units Units::Tiles(const Gather& gather, const Shape& input, const Shape& output) {
  Units units = {gather, ForEachAxis(gather, TileStrides(input, gather.rank())),
                 TileStrides(output, gather.rank())};
  for (const int dim : {-2, -1}) units.gather[dim] = InTiles(gather[dim]);
  return units;
}

Units Units::Chunks(const Gather& gather, const Shape& input, const Shape& output) {
  Units units = {gather, ForEachAxis(gather, RowStrides(input, gather.rank())),
                 RowStrides(output, gather.rank())};
  units.gather[-1] = {.size = CeilDiv(gather[-1].size, gather.chunk_elements)};
  return units;
}

Walk Walk::OfReader(const Units& units, Work work) {
  Walk walk(units, work);
  walk.wraps_height_ = units.gather.skips_to_next_plane;
  return walk;
}

void Walk::Advance() {
  --left_;
  const Gather& gather = units_.gather;
  for (int dim = -1; dim >= -gather.rank(); --dim) {
    if (++position_[dim] < gather[dim].size || (dim == -2 && !wraps_height_)) return;
    position_[dim] = 0;
  }
}

int64_t Walk::Source() const {
  int64_t source = 0;
  for (int dim = 0; dim < position_.size(); ++dim) {
    const int64_t coordinate = units_.gather[dim].Source(position_[dim]);
    if (coordinate == Axis::kFill) return Axis::kFill;
    source += coordinate * units_.input_strides[dim];
  }
  return source;
}

int64_t Walk::Destination() const {
  int64_t destination = 0;
  for (int dim = 0; dim < position_.size(); ++dim) {
    destination += (units_.gather[dim].origin + position_[dim]) * units_.output_strides[dim];
  }
  return destination;
}

}  // namespace tilefuzz::movement
