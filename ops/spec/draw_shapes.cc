#include "ops/spec/draw_shapes.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/tensor/tile.h"

namespace tilefuzz {
namespace {

// A plane takes a tile however small it is, so many small ones cost far more than their elements.
int64_t PlaneCost(int64_t height, int64_t width) {
  return std::max(height * width, RoundUp(height, kTileSide) * RoundUp(width, kTileSide) / 8);
}

}  // namespace

int DrawRank(Draw& draw, int lowest, int highest) {
  return draw.Feature("rank", [&] {
    const int rank = draw.Weighted<int>(
        {{4, 0}, {10, 1}, {24, 2}, {20, 3}, {24, 4}, {9, 5}, {5, 6}, {2, 7}, {2, 8}});
    return rank < lowest || rank > highest ? static_cast<int>(draw.Between(lowest, highest)) : rank;
  });
}

Shape DrawShape(Draw& draw, int64_t budget, int lowest_rank, int highest_rank) {
  const int rank = DrawRank(draw, lowest_rank, highest_rank);
  Dims dims = Dims::Filled(rank, 1);
  if (rank == 0) return Shape(dims);

  // The outer dims get their share first, or the last two would leave them all at 1.
  const int64_t most_planes = draw.Percent(20) ? 1 : std::max<int64_t>(budget / PlaneCost(1, 1), 6);
  int64_t planes = 1;
  for (const int64_t i : draw.Permutation(std::max(rank - 2, 0))) {
    const int64_t room = std::min(most_planes, budget) / planes;
    dims[i] =
        draw.Percent(12) ? draw.LogBetween(1, room) : draw.Between(1, std::min<int64_t>(room, 4));
    planes *= dims[i];
  }

  const int64_t plane = std::max<int64_t>(budget / planes, 1);
  const bool has_long_dim = draw.Percent(6);
  const int64_t first_limit =
      has_long_dim || rank == 1 ? plane : std::max(plane / 16, std::min<int64_t>(plane, 70));
  const bool width_first = rank == 1 || draw.Percent(50);
  int64_t& first = dims[width_first ? -1 : -2];
  first = draw.Size(width_first ? "w" : "h", first_limit);
  if (has_long_dim && !draw.Pinned(width_first ? "w" : "h"))
    first = draw.Between(plane / 4 + 1, plane);
  if (rank > 1) {
    dims[width_first ? -2 : -1] =
        draw.Size(width_first ? "h" : "w", plane / std::max<int64_t>(first, 1));
  }
  // Whole tiles take the fast paths, and two edge sizes would seldom be such by chance.
  if (plane >= kTileElements && !draw.Pinned("h") && !draw.Pinned("w") && draw.Percent(25)) {
    first = RoundUp(std::min(first, plane / kTileSide), kTileSide);
    if (rank > 1)
      dims[width_first ? -2 : -1] = kTileSide * draw.LogBetween(1, plane / first / kTileSide);
  }
  if (draw.Feature("empty", [&] { return draw.Percent(2); })) dims[draw.Between(0, rank - 1)] = 0;
  return Shape(dims);
}

int64_t DrawAxis(Draw& draw, int rank) {
  const int64_t lowest = draw.Percent(40) ? std::max(rank - 2, 0) : 0;
  return MaybeFromEnd(draw, draw.Between(lowest, rank - 1), rank);
}

int64_t MaybeFromEnd(Draw& draw, int64_t axis, int rank) {
  return draw.Percent(50) ? axis - std::max(rank, 1) : axis;
}

Shape DrawShapeOfVolume(Draw& draw, int64_t elements, int rank) {
  Dims dims = Dims::Filled(std::max(rank, elements == 1 ? 0 : 1), 1);
  if (elements == 0) {
    for (int64_t& dim : dims) dim = draw.Between(1, 40);
    dims[draw.Between(0, dims.size() - 1)] = 0;
    return Shape(dims);
  }
  const auto place = [&](int64_t factor) {
    dims[draw.Between(draw.Percent(60) ? std::max(dims.size() - 2, 0) : 0, dims.size() - 1)] *=
        factor;
  };
  constexpr int64_t kLargestTrialFactor = 1000;
  for (int64_t factor = 2; factor <= kLargestTrialFactor && factor * factor <= elements; ++factor) {
    for (; elements % factor == 0; elements /= factor) place(factor);
  }
  if (elements > 1) place(elements);
  return Shape(dims);
}

}  // namespace tilefuzz
