// The ops that reorder dims, or add or drop a dim of 1.
#include <algorithm>

#include "ops/movement/spec.h"
#include "ops/spec/draw_shapes.h"

namespace tilefuzz::movement {
namespace {

// Both give the input's dim for each dim of the output.
absl::StatusOr<Dims> PermuteOrder(const Call& call) {
  const Dims& dims = call.args.List("dims");
  const int rank = call.shape(0).rank();
  Dims order;
  for (const int64_t dim : dims) {
    ASSIGN_OR_RETURN(const int axis, Axis(dim, rank));
    order.push_back(axis);
  }
  if (!std::ranges::is_permutation(order, AllAxes(rank))) {
    return Invalid("dims ", dims, " is no permutation for rank ", rank);
  }
  return order;
}

absl::StatusOr<Dims> TransposeOrder(const Call& call) {
  const Dims& dims = call.args.List("dims");
  const int rank = call.shape(0).rank();
  if (dims.size() != 2) return Invalid("dims ", dims, " is not a pair");
  ASSIGN_OR_RETURN(const int first, Axis(dims[0], rank));
  ASSIGN_OR_RETURN(const int second, Axis(dims[1], rank));
  Dims order = AllAxes(rank);
  if (first != second) std::swap(order[first], order[second]);
  return order;
}

template <auto kOrder>
absl::StatusOr<Output> InferReordered(const Call& call) {
  ASSIGN_OR_RETURN(const Dims order, kOrder(call));
  Dims dims;
  for (const int64_t dim : order) dims.push_back(call.shape(0)[dim]);
  return MovedTo(call, dims);
}

template <auto kOrder>
void Reorder(const ReferenceInputs& in, Expected& expected) {
  const Dims order = kOrder(in.call).value();
  const Dims strides = in.call.shape(0).dims().Strides();
  ExpectMoved(
      in.values[0], in.output_shape, [&](int dim, int64_t i) { return i * strides[order[dim]]; },
      expected);
}

// Whether the last dim, or the last two, stay among themselves decides how data can move.
bool DrawPermute(Draw& draw, Call& call, int64_t /*budget*/) {
  const int rank = call.shape(0).rank();
  const int kept = std::min(draw.Among({0, 0, 1, 2}), std::max(rank - 2, 0));
  Dims dims = draw.Permutation(rank - kept);
  for (int dim = rank - kept; dim < rank; ++dim) dims.push_back(dim);
  if (kept == 2 && draw.Percent(50)) std::swap(dims[-2], dims[-1]);
  if (draw.Percent(25)) {
    for (int64_t& dim : dims) dim = MaybeFromEnd(draw, dim, rank);
  }
  call.args.Set("dims", dims);
  return true;
}

// Keeps the order of the entries that name a dim, and puts the missing dims last.
void RepairPermute(Call& call) {
  if (PermuteOrder(call).ok()) return;
  const int rank = call.shape(0).rank();
  Dims order;
  for (const Dims& candidates : {call.args.List("dims"), AllAxes(rank)}) {
    for (const int64_t dim : candidates) {
      const int64_t axis = dim < 0 ? dim + rank : dim;
      if (axis >= 0 && axis < rank && std::ranges::count(order, axis) == 0) order.push_back(axis);
    }
  }
  call.args.Set("dims", order);
}

// Lowering one entry would only make it invalid, so pairs that are out of order are swapped.
std::vector<Call> SimplifyPermute(const Call& call) {
  const Dims order = PermuteOrder(call).value_or(Dims());
  std::vector<Call> calls;
  for (int a = 0; a < order.size(); ++a) {
    for (int b = a + 1; b < order.size(); ++b) {
      if (order[a] < order[b]) continue;
      Dims swapped = order;
      std::swap(swapped[a], swapped[b]);
      calls.emplace_back(call).args.Set("dims", swapped);
    }
  }
  return calls;
}

bool DrawTranspose(Draw& draw, Call& call, int64_t /*budget*/) {
  const int rank = call.shape(0).rank();
  Dims dims = {DrawAxis(draw, rank), DrawAxis(draw, rank)};
  if (rank >= 2 && draw.Percent(85)) {
    dims = draw.Percent(50) ? Dims{rank - 2, rank - 1} : draw.Permutation(rank).Slice(0, 2);
    for (int64_t& dim : dims) dim = MaybeFromEnd(draw, dim, rank);
  }
  call.args.Set("dims", dims);
  return true;
}

void RepairTranspose(Call& call) {
  Dims dims = call.args.List("dims").Slice(0, 2);
  while (dims.size() < 2) dims.push_back(-1);
  for (int64_t& dim : dims) dim = NearestAxis(dim, call.shape(0).rank());
  call.args.Set("dims", dims);
}

// As in torch, a dim that is not 1 stays.
absl::StatusOr<Output> InferSqueeze(const Call& call) {
  Dims dims = call.shape(0).dims();
  ASSIGN_OR_RETURN(const int axis, Axis(call.args.Int("dim"), dims.size()));
  if (!dims.empty() && dims[axis] == 1) dims.Erase(axis);
  return MovedTo(call, dims);
}

absl::StatusOr<Output> InferUnsqueeze(const Call& call) {
  Dims dims = call.shape(0).dims();
  ASSIGN_OR_RETURN(const int axis, Axis(call.args.Int("dim"), dims.size() + 1));
  dims.Insert(axis, 1);
  return MovedTo(call, dims);
}

Shape DrawShapeWithOne(Draw& draw, int64_t budget) {
  Shape shape = DrawShape(draw, budget);
  if (shape.rank() > 0) shape[DrawAxis(draw, shape.rank())] = 1;
  return shape;
}

bool DrawSqueeze(Draw& draw, Call& call, int64_t /*budget*/) {
  const Shape& x = call.shape(0);
  int64_t axis = draw.Between(0, x.rank() - 1);
  if (draw.Percent(95)) {
    for (const int64_t dim : draw.Permutation(x.rank())) {
      if (x[dim] == 1) axis = dim;
    }
  }
  call.args.Set("dim", MaybeFromEnd(draw, axis, x.rank()));
  return true;
}

bool DrawUnsqueeze(Draw& draw, Call& call, int64_t /*budget*/) {
  const int rank = call.shape(0).rank();
  call.args.Set("dim", DrawAxis(draw, rank + 1));
  return rank < kMaxRank;
}

template <int kNewDims>
void RepairDim(Call& call) {
  call.args.Set("dim", NearestAxis(call.args.Int("dim"), call.shape(0).rank() + kNewDims));
}

}  // namespace

std::vector<OpSpec> OrderSpecs() {
  return {
      {.name = "permute",
       .summary = "x with its dims in the order of `dims`",
       .inputs = {{.name = "x"}},
       .args = {{"dims", ArgKind::kAxes}},
       .exact = true,
       .weight = 2,
       .infer = InferReordered<PermuteOrder>,
       .reference = Reorder<PermuteOrder>,
       .draw = DrawPermute,
       .repair = RepairPermute,
       .simplify = SimplifyPermute},
      {.name = "transpose",
       .summary = "x with the two `dims` swapped",
       .inputs = {{.name = "x"}},
       .args = {{.name = "dims", .kind = ArgKind::kAxes, .length = 2}},
       .exact = true,
       .weight = 2,
       .infer = InferReordered<TransposeOrder>,
       .reference = Reorder<TransposeOrder>,
       .draw = DrawTranspose,
       .repair = RepairTranspose},
      {.name = "squeeze",
       .summary = "x without `dim`, if its size is 1",
       .inputs = {{.name = "x", .may_be_on_host = true}},
       .args = {{"dim", ArgKind::kAxis}},
       .exact = true,
       .infer = InferSqueeze,
       .reference = SameValues,
       .draw_shape = DrawShapeWithOne,
       .draw = DrawSqueeze,
       .repair = RepairDim<0>},
      {.name = "unsqueeze",
       .summary = "x with a new `dim` of size 1",
       .inputs = {{.name = "x", .may_be_on_host = true}},
       .args = {{"dim", ArgKind::kNewAxis}},
       .exact = true,
       .infer = InferUnsqueeze,
       .reference = SameValues,
       .draw_shape = [](Draw& draw,
                        int64_t budget) { return DrawShape(draw, budget, 0, kMaxRank - 1); },
       .draw = DrawUnsqueeze,
       .repair = RepairDim<1>},
  };
}

}  // namespace tilefuzz::movement
