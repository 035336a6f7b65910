#include "ops/movement/spec.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "ops/spec/draw_shapes.h"

namespace tilefuzz::movement {
namespace {

using Offsets = std::vector<std::optional<int64_t>>;

// `to` and `from` are what the dims before `dims` add up to.
void ExpectFrom(std::span<const double> values, std::span<const Offsets> dims, int64_t to,
                int64_t from, Expected& expected) {
  if (dims.empty()) return expected.Exactly(to, values[from]);
  to *= std::ssize(dims[0]);
  for (const std::optional<int64_t>& offset : dims[0]) {
    if (offset) ExpectFrom(values, dims.subspan(1), to, from + *offset, expected);
    ++to;
  }
}

}  // namespace

Output MovedTo(const Call& call, const Dims& dims) {
  return {Shape(dims), call.input(0).dtype, call.input(0).layout};
}

void ExpectMoved(std::span<const double> values, const Shape& output, const OffsetOf& offset_of,
                 Expected& expected) {
  std::vector<Offsets> dims(output.rank());
  for (int dim = 0; dim < output.rank(); ++dim) {
    for (int64_t i = 0; i < output[dim]; ++i) dims[dim].push_back(offset_of(dim, i));
  }
  ExpectFrom(values, dims, 0, 0, expected);
}

int64_t NearestAxis(int64_t dim, int rank) {
  const int dims = std::max(rank, 1);
  return std::clamp<int64_t>(dim, -dims, dims - 1);
}

Shape DrawShapeToGrow(Draw& draw, int64_t budget, int lowest_rank) {
  return DrawShape(draw, std::max<int64_t>(budget / draw.Among({2, 2, 4, 16}), 1), lowest_rank);
}

int64_t RoomAlong(const Dims& dims, int64_t dim, int64_t budget) {
  Shape others(dims);
  others[dim] = 1;
  std::ranges::replace(others.dims(), 0, 1);
  int64_t room = budget / others.elements();
  // A plane takes a tile however small it is, so few new ones are allowed.
  const bool adds_planes = (dim < 0 ? dim : dim - dims.size()) < -2;
  if (adds_planes) room = std::min(room, 4 + budget / (4 * kTileSide) / others.planes());
  return std::max(room, dims[dim]);
}

std::vector<OpSpec> Specs() {
  std::vector<OpSpec> specs;
  for (const auto group : {OrderSpecs, WindowSpecs, CopySpecs}) {
    for (OpSpec& spec : group()) specs.push_back(std::move(spec));
  }
  return specs;
}

}  // namespace tilefuzz::movement
