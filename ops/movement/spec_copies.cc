// The ops that lay copies of tensors side by side.
#include <algorithm>

#include "core/case/limits.h"
#include "ops/movement/spec.h"
#include "ops/spec/draw_shapes.h"
#include "ops/spec/torch_accepts.h"

namespace tilefuzz::movement {
namespace {

absl::StatusOr<Output> InferExpand(const Call& call) {
  const Shape& x = call.shape(0);
  Dims dims = call.args.List("shape");
  if (dims.size() < x.rank()) return Invalid("shape ", dims, " has fewer dims than ", x);
  for (int dim = -dims.size(); dim < 0; ++dim) {
    const bool is_new = dim < -x.rank();
    if (dims[dim] == -1 && !is_new) dims[dim] = x[dim];
    if (dims[dim] < 0 || (!is_new && x[dim] != 1 && x[dim] != dims[dim])) {
      return Invalid(x, " does not expand to ", call.args.List("shape"));
    }
  }
  return MovedTo(call, dims);
}

absl::StatusOr<Output> InferRepeat(const Call& call) {
  const Dims& repeats = call.args.List("repeats");
  Dims dims = call.shape(0).dims().Lifted(repeats.size());
  if (repeats.size() < dims.size()) return Unspecified("only TTNN takes fewer repeats than dims");
  for (int dim = 0; dim < dims.size(); ++dim) {
    if (repeats[dim] < 0) {
      const absl::Status error = Invalid("repeats ", repeats, " has a negative entry");
      return dims[dim] == 0 ? ThoughTorchAccepts(error) : error;
    }
    dims[dim] *= repeats[dim];
  }
  return MovedTo(call, dims);
}

// Expanding is repeating a dim of 1.
void Repeat(const ReferenceInputs& in, Expected& expected) {
  const Dims dims = in.call.shape(0).dims().Lifted(in.output_shape.rank());
  const Dims strides = dims.Strides();
  ExpectMoved(
      in.values[0], in.output_shape,
      [&](int dim, int64_t i) { return i % dims[dim] * strides[dim]; }, expected);
}

// The input's dims, now and then with new ones in front.
Dims DrawLifted(Draw& draw, const Shape& x) {
  const int added = draw.Weighted<int>({{14, 0}, {4, 1}, {2, 2}});
  return x.dims().Lifted(std::min(x.rank() + added, kMaxRank));
}

Shape DrawShapeToExpand(Draw& draw, int64_t budget) {
  Shape shape = DrawShape(draw, budget);
  for (int64_t& dim : shape.dims()) {
    if (draw.Percent(35)) dim = 1;
  }
  return shape;
}

bool DrawExpand(Draw& draw, Call& call, int64_t budget) {
  const Shape& x = call.shape(0);
  Dims dims = DrawLifted(draw, x);
  for (const int64_t dim : draw.Permutation(dims.size())) {
    if (dims[dim] != 1 || draw.Percent(20)) continue;
    dims[dim] = draw.Percent(1) ? 0 : draw.Size("args.shape", RoomAlong(dims, dim, budget));
  }
  for (int dim = -x.rank(); dim < 0; ++dim) {
    if (dims[dim] == x[dim] && draw.Percent(25)) dims[dim] = -1;
  }
  call.args.Set("shape", dims);
  return true;
}

void RepairExpand(Call& call) {
  if (InferExpand(call).ok()) return;
  Dims dims = call.args.List("shape").Lifted(call.shape(0).rank());
  const Dims lifted = call.shape(0).dims().Lifted(dims.size());
  for (int dim = 0; dim < dims.size(); ++dim) {
    if (lifted[dim] != 1 || dims[dim] < 0) dims[dim] = lifted[dim];
  }
  call.args.Set("shape", dims);
}

bool DrawRepeat(Draw& draw, Call& call, int64_t budget) {
  Dims dims = DrawLifted(draw, call.shape(0));
  Dims repeats = Dims::Filled(dims.size(), 1);
  for (const int64_t dim : draw.Permutation(dims.size())) {
    if (draw.Percent(40)) continue;
    const int64_t most = RoomAlong(dims, dim, budget) / std::max<int64_t>(dims[dim], 1);
    repeats[dim] = draw.Percent(1) ? 0 : draw.LogBetween(std::min<int64_t>(most, 2), most);
    dims[dim] *= repeats[dim];
  }
  call.args.Set("repeats", repeats);
  return true;
}

void RepairRepeat(Call& call) {
  Dims repeats = call.args.List("repeats").Lifted(call.shape(0).rank());
  std::ranges::replace_if(
      repeats, [](int64_t count) { return count < 0; }, 1);
  call.args.Set("repeats", repeats);
}

// Without the first of the dims that the call adds in front.
std::vector<Call> WithLowerRank(const Call& call, std::string_view list) {
  const Dims& entries = call.args.List(list);
  if (entries.size() <= call.shape(0).rank()) return {};
  Call simpler = call;
  simpler.args.Set(list, entries.Slice(1));
  return {simpler};
}

absl::StatusOr<Output> InferConcat(const Call& call) {
  Dims dims = call.shape(0).dims();
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.shape(i).rank() == dims.size()) continue;
    if (call.shape(i) == Shape{0} || call.shape(0) == Shape{0}) {
      return Unspecified("only torch skips an input of shape [0] beside another rank");
    }
    return Invalid(call.shape(0), " and ", call.shape(i), " differ in rank");
  }
  if (dims.empty()) return Invalid("scalars cannot be joined");
  const absl::StatusOr<int> axis = Axis(call.args.Int("dim"), dims.size());
  if (!axis.ok() && call.shape(0) == Shape{0}) {
    return Unspecified("only torch ignores the dim for inputs of shape [0]");
  }
  RETURN_IF_ERROR(axis.status());
  for (size_t i = 1; i < call.inputs.size(); ++i) {
    for (int dim = 0; dim < dims.size(); ++dim) {
      if (dim != *axis && call.shape(i)[dim] != dims[dim]) {
        return Invalid(call.shape(0), " and ", call.shape(i), " differ in dim ", dim);
      }
    }
    dims[*axis] += call.shape(i)[*axis];
  }
  return MovedTo(call, dims);
}

void Concat(const ReferenceInputs& in, Expected& expected) {
  const int axis = Axis(in.call.args.Int("dim"), in.output_shape.rank()).value();
  const int64_t groups = in.output_shape.dims().Slice(0, axis).Product();
  int64_t i = 0;
  for (int64_t group = 0; group < groups; ++group) {
    for (const std::span<const double> values : in.values) {
      const int64_t run = std::ssize(values) / groups;
      for (const double value : values.subspan(group * run, run)) expected.Exactly(i++, value);
    }
  }
}

bool DrawConcat(Draw& draw, Call& call, int64_t budget) {
  const Shape first = call.shape(0);
  if (first.rank() == 0) return false;
  const int64_t dim = DrawAxis(draw, first.rank());
  call.args.Set("dim", dim);
  const int64_t others = draw.Percent(4) ? draw.LogBetween(1, kMaxInputsOfStep / 4)
                                         : draw.Weighted<int>({{1, 0}, {14, 1}, {5, 2}, {2, 3}});
  const bool alike = draw.Percent(30);
  int64_t room = RoomAlong(first.dims(), dim, budget) - first[dim];
  for (int64_t i = 0; i < others && (i == 0 || room > 0); ++i) {
    Shape shape = first;
    if (!alike || first[dim] > room) {
      const int64_t share = std::max<int64_t>(room / (others - i), 1);
      shape[dim] = draw.Percent(3) ? 0 : draw.Size("in1.joined", share);
    }
    room -= shape[dim];
    call.AddInput(shape);
  }
  return true;
}

// The other inputs keep only their size along the joined dim.
void RepairConcat(Call& call) {
  const Shape first = call.shape(0);
  if (first.rank() == 0) return;
  const int64_t dim = NearestAxis(call.args.Int("dim"), first.rank());
  call.args.Set("dim", dim);
  for (size_t i = 1; i < call.inputs.size(); ++i) {
    const int64_t size = call.shape(i).rank() == first.rank() ? call.shape(i)[dim] : 1;
    call.shape(i) = first;
    call.shape(i)[dim] = size;
  }
}

}  // namespace

std::vector<OpSpec> CopySpecs() {
  return {
      {.name = "expand",
       .summary = "x broadcast to `shape`, in which -1 keeps a dim",
       .inputs = {{.name = "x"}},
       .args = {{"shape", ArgKind::kPerAxis}},
       .exact = true,
       .infer = InferExpand,
       .reference = Repeat,
       .draw_shape = DrawShapeToExpand,
       .draw = DrawExpand,
       .repair = RepairExpand,
       .simplify = [](const Call& call) { return WithLowerRank(call, "shape"); }},
      {.name = "repeat",
       .summary = "x laid `repeats` times along each dim; more entries than dims add dims in front",
       .inputs = {{.name = "x"}},
       .args = {{"repeats", ArgKind::kPerAxis}},
       .exact = true,
       .infer = InferRepeat,
       .reference = Repeat,
       .draw_shape = [](Draw& draw, int64_t budget) { return DrawShapeToGrow(draw, budget); },
       .draw = DrawRepeat,
       .repair = RepairRepeat,
       .simplify = [](const Call& call) { return WithLowerRank(call, "repeats"); }},
      {.name = "concat",
       .summary = "The inputs joined along `dim`",
       .inputs = {{.name = "x", .dtypes = DTypes::kSameAsPrevious}},
       .variadic = true,
       .args = {{"dim", ArgKind::kAxis}},
       .exact = true,
       .weight = 3,
       .infer = InferConcat,
       .reference = Concat,
       .draw_shape = [](Draw& draw, int64_t budget) { return DrawShapeToGrow(draw, budget, 1); },
       .draw = DrawConcat,
       .repair = RepairConcat},
  };
}

}  // namespace tilefuzz::movement
