// The ops whose output is a window on the input, or the input a window on the output.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/tensor/number_format.h"
#include "core/tensor/tile.h"
#include "ops/movement/spec.h"
#include "ops/spec/torch_accepts.h"

namespace tilefuzz::movement {
namespace {

// The bounds of a slice, counted from the front.
struct Bounds {
  Dims begin;
  Dims end;
  Dims step;
};

// A list of the wrong length is cut, or filled up so that it takes whole dims.
Bounds BoundsOf(const Call& call) {
  const Shape& x = call.shape(0);
  const auto entry = [&](std::string_view name, int dim, int64_t otherwise) {
    const bool given = call.args.Has(name) && dim < call.args.List(name).size();
    return given ? call.args.List(name)[dim] : otherwise;
  };
  Bounds bounds;
  for (int dim = 0; dim < x.rank(); ++dim) {
    const auto from_front = [&](int64_t bound) { return bound < 0 ? bound + x[dim] : bound; };
    bounds.begin.push_back(from_front(entry("begin", dim, 0)));
    bounds.end.push_back(from_front(entry("end", dim, x[dim])));
    bounds.step.push_back(entry("step", dim, 1));
  }
  return bounds;
}

void SetBounds(Call& call, const Bounds& bounds) {
  call.args.Set("begin", bounds.begin);
  call.args.Set("end", bounds.end);
  call.args.Set("step", bounds.step);
}

void DefaultToUnitSteps(Call& call) {
  if (!call.args.Has("step")) call.args.Set("step", Dims::Filled(call.shape(0).rank(), 1));
}

absl::StatusOr<Output> InferSlice(const Call& call) {
  const Shape& x = call.shape(0);
  for (const std::string_view name : {"begin", "end", "step"}) {
    const int entries = call.args.List(name).size();
    if (entries == x.rank()) continue;
    const absl::Status error = Invalid(name, " has ", entries, " entries for rank ", x.rank());
    return entries < x.rank() ? ThoughTorchAccepts(error) : error;
  }
  const auto [begin, end, step] = BoundsOf(call);
  if (std::ranges::any_of(step, [](int64_t entry) { return entry < 1; })) {
    return Invalid("step ", step, " has an entry below 1");
  }
  Dims dims;
  for (int dim = 0; dim < x.rank(); ++dim) {
    if (begin[dim] < 0 || begin[dim] > end[dim] || end[dim] > x[dim]) {
      return ThoughTorchAccepts(
          Invalid(begin[dim], " to ", end[dim], " is no range in a dim of ", x[dim]));
    }
    dims.push_back(CeilDiv(end[dim] - begin[dim], step[dim]));
  }
  return MovedTo(call, dims);
}

void Slice(const ReferenceInputs& in, Expected& expected) {
  const Bounds bounds = BoundsOf(in.call);
  const Dims strides = in.call.shape(0).dims().Strides();
  const auto offset_of = [&](int dim, int64_t i) {
    return (bounds.begin[dim] + i * bounds.step[dim]) * strides[dim];
  };
  ExpectMoved(in.values[0], in.output_shape, offset_of, expected);
}

// A cut point from `low` to `high`, aimed at both ends and at the edges of tiles.
int64_t DrawCut(Draw& draw, std::string_view feature, int64_t low, int64_t high) {
  if (high <= low) return low;
  const int64_t distance = std::min(draw.Size(feature, high - low), high - low);
  return draw.Percent(60) ? low + distance : high - distance;
}

bool DrawSlice(Draw& draw, Call& call, int64_t /*budget*/) {
  const Shape& x = call.shape(0);
  const bool whole_tiles = draw.Percent(30);
  const bool has_steps = !whole_tiles && draw.Percent(30);
  const bool from_end = draw.Percent(25);
  Bounds bounds;
  for (int dim = 0; dim < x.rank(); ++dim) {
    const int64_t size = x[dim];
    int64_t begin = draw.Percent(50) ? 0 : DrawCut(draw, "args.begin", 0, size - 1);
    if (whole_tiles && dim >= x.rank() - 2) begin = RoundDown(begin, kTileSide);
    int64_t end = size;
    if (size > 0 && draw.Percent(50)) end = DrawCut(draw, "args.end", begin + 1, size);
    if (draw.Percent(1)) end = begin;
    for (int64_t* bound : {&begin, &end}) {
      if (from_end && *bound < size && draw.Percent(50)) *bound -= size;
    }
    bounds.begin.push_back(begin);
    bounds.end.push_back(end);
    const int64_t longest_step = draw.Percent(80) ? 4 : size + 1;
    bounds.step.push_back(has_steps && draw.Percent(60) ? draw.LogBetween(2, longest_step) : 1);
  }
  SetBounds(call, bounds);
  return true;
}

// A range that no longer fits is moved toward the front, so that it does not become empty.
void RepairSlice(Call& call) {
  DefaultToUnitSteps(call);
  if (InferSlice(call).ok()) return;
  Bounds bounds = BoundsOf(call);
  for (int dim = 0; dim < bounds.end.size(); ++dim) {
    const int64_t size = call.shape(0)[dim];
    const int64_t least = std::min<int64_t>(size, 1);
    bounds.end[dim] = std::clamp(bounds.end[dim], least, size);
    bounds.begin[dim] = std::clamp<int64_t>(bounds.begin[dim], 0, bounds.end[dim] - least);
    bounds.step[dim] = std::max<int64_t>(bounds.step[dim], 1);
  }
  SetBounds(call, bounds);
}

// Bounds from the front; and the same window on an input with less in front of it.
std::vector<Call> SimplifySlice(const Call& call) {
  if (!InferSlice(call).ok()) return {};
  const Bounds bounds = BoundsOf(call);
  std::vector<Call> calls;
  SetBounds(calls.emplace_back(call), bounds);
  for (int dim = 0; dim < bounds.begin.size(); ++dim) {
    const int64_t begin = bounds.begin[dim];
    for (const int64_t dropped : {begin, begin - 1, begin - kTileSide}) {
      if (dropped <= 0) continue;
      Bounds moved = bounds;
      moved.begin[dim] -= dropped;
      moved.end[dim] -= dropped;
      SetBounds(calls.emplace_back(call), moved);
      calls.back().shape(0)[dim] -= dropped;
    }
  }
  return calls;
}

// Whether the value is within the dtype's range. It may still be truncated or rounded.
bool Holds(DType dtype, double value) {
  if (!IsInteger(dtype)) return !std::isfinite(value) || std::abs(value) <= kLargestFloat;
  return value >= static_cast<double>(LowestInteger(dtype)) &&
         value <= static_cast<double>(HighestInteger(dtype));
}

absl::StatusOr<Output> InferPad(const Call& call) {
  const Pairs& padding = call.args.PairList("padding");
  Dims dims = call.shape(0).dims();
  if (std::ssize(padding) > dims.size()) {
    return Invalid("padding has ", padding.size(), " pairs for rank ", dims.size());
  }
  if (std::ssize(padding) < dims.size()) return Unspecified("padding needs a pair for each dim");
  if (!Holds(call.input(0).dtype, call.args.Number("value"))) {
    return Unspecified("the value is beyond the range of ", call.input(0).dtype);
  }
  for (int dim = 0; dim < dims.size(); ++dim) {
    const auto [before, after] = padding[dim];
    if (before < 0 || after < 0) return Unspecified("only torch takes negative padding");
    dims[dim] += before + after;
  }
  return MovedTo(call, dims);
}

void Pad(const ReferenceInputs& in, Expected& expected) {
  // The value may be taken as float32, or in the input's dtype.
  const DType dtype = in.call.input(0).dtype;
  const double value = in.call.args.Number("value");
  const double narrow = RoundTo(RowMajorDType(dtype), value);
  const double wide = IsInteger(dtype) ? narrow : RoundTo(DType::kFloat32, value);
  for (int64_t i = 0; i < expected.size(); ++i) {
    expected.Between(i, std::min(narrow, wide), std::max(narrow, wide));
  }

  const Shape& x = in.call.shape(0);
  const Dims strides = x.dims().Strides();
  const Pairs& padding = in.call.args.PairList("padding");
  const auto offset_of = [&](int dim, int64_t i) -> std::optional<int64_t> {
    const int64_t inside = i - padding[dim][0];
    if (inside < 0 || inside >= x[dim]) return std::nullopt;
    return inside * strides[dim];
  };
  ExpectMoved(in.values[0], in.output_shape, offset_of, expected);
}

// Among them are numbers that only a wide dtype holds, and some whose bytes all differ.
double DrawValue(Draw& draw, DType dtype) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (draw.Percent(20)) return 0;
  if (IsInteger(dtype)) {
    const int64_t lowest = LowestInteger(dtype);
    const int64_t highest = HighestInteger(dtype);
    return static_cast<double>(
        draw.Among({draw.Between(1, 100), draw.Between(lowest, highest), lowest, highest}));
  }
  if (draw.Percent(12)) {
    return draw.Among({kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()});
  }
  return static_cast<double>(draw.Between(-100, 100)) / draw.Among({1, 1, 8, 1000});
}

bool DrawPad(Draw& draw, Call& call, int64_t budget) {
  Dims dims = call.shape(0).dims();
  const bool whole_tiles = draw.Percent(35);
  Pairs padding(dims.size());
  for (const int64_t dim : draw.Permutation(dims.size())) {
    const bool is_inner = dim >= dims.size() - 2;
    for (const int side : {0, 1}) {
      const int64_t room = RoomAlong(dims, dim, budget) - dims[dim];
      if (room == 0 || !draw.Percent(is_inner ? 55 : 20)) continue;
      int64_t amount = draw.Size("args.padding", room);
      if (whole_tiles && is_inner && side == 0) amount = RoundDown(amount, kTileSide);
      padding[dim][side] = amount;
      dims[dim] += amount;
    }
  }
  call.args.Set("padding", padding);
  call.args.Set("value",
                draw.Feature("args.value", [&] { return DrawValue(draw, call.input(0).dtype); }));
  return true;
}

void RepairPad(Call& call) {
  Pairs padding = call.args.PairList("padding");
  padding.resize(call.shape(0).rank());
  for (auto& pair : padding) {
    for (int64_t& amount : pair) amount = std::max<int64_t>(amount, 0);
  }
  call.args.Set("padding", padding);
  if (call.args.Has("value") && !Holds(call.input(0).dtype, call.args.Number("value"))) {
    call.args.Set("value", 1.0);
  }
}

}  // namespace

std::vector<OpSpec> WindowSpecs() {
  return {
      {.name = "slice",
       .summary = "Every `step`-th element from `begin` to below `end`, along each dim",
       .inputs = {{.name = "x"}},
       .args = {{"begin", ArgKind::kPerAxis},
                {"end", ArgKind::kPerAxis},
                {"step", ArgKind::kPerAxis, kMayBeAbsent}},
       .exact = true,
       .weight = 3,
       .fill_defaults = DefaultToUnitSteps,
       .infer = InferSlice,
       .reference = Slice,
       .draw = DrawSlice,
       .repair = RepairSlice,
       .simplify = SimplifySlice},
      {.name = "pad",
       .summary = "x with `[before, after]` copies of `value` around each dim",
       .inputs = {{.name = "x", .may_be_on_host = true}},
       .args = {{"padding", ArgKind::kPairsPerAxis}, {"value", ArgKind::kNumber, 0.0}},
       .exact = true,
       .weight = 2,
       .infer = InferPad,
       .reference = Pad,
       .draw_shape = [](Draw& draw, int64_t budget) { return DrawShapeToGrow(draw, budget); },
       .draw = DrawPad,
       .repair = RepairPad},
  };
}

}  // namespace tilefuzz::movement
