// The ops that keep a tensor's elements in their order, and change how they are held.
#include <algorithm>

#include "ops/spec/draw_shapes.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/reference.h"

namespace tilefuzz::layout {
namespace {

absl::StatusOr<Output> InferReshape(const Call& call) {
  const Dims& request = call.args.List("shape");
  const int64_t elements = call.shape(0).elements();
  Dims known;
  for (const int64_t dim : request) {
    if (dim < -1) return Invalid("shape ", request, " has a negative dim");
    if (dim != -1) known.push_back(dim);
  }
  Dims dims = request;
  if (known.size() < request.size()) {
    if (known.size() + 1 < request.size()) return Invalid("shape ", request, " has several -1");
    if (known.Product() == 0) return Invalid("-1 could be anything in ", request);
    std::ranges::replace(dims, -1, elements / known.Product());
  }
  if (dims.Product() != elements) return Invalid(call.shape(0), " cannot become ", request);
  return Output{Shape(dims), call.input(0).dtype, call.input(0).layout};
}

// Half the time the last dim is kept, which is where a reshape is mistaken for a free one.
bool DrawReshape(Draw& draw, Call& call, int64_t /*budget*/) {
  const Shape& x = call.shape(0);
  const int rank = static_cast<int>(draw.Between(0, draw.Percent(85) ? 4 : kMaxRank));
  Dims dims;
  if (rank > 1 && draw.Percent(50)) {
    dims = DrawShapeOfVolume(draw, x.rows(), rank - 1).dims();
    dims.push_back(x.width());
  } else {
    dims = DrawShapeOfVolume(draw, x.elements(), rank).dims();
  }
  if (!dims.empty() && x.elements() > 0 && draw.Percent(20)) {
    dims[draw.Between(0, dims.size() - 1)] = -1;
  }
  call.args.Set("shape", dims);
  return true;
}

// Keeps as many of the last dims as still divide the volume.
void RepairReshape(Call& call) {
  if (InferReshape(call).ok()) return;
  Dims dims = call.args.List("shape");
  if (dims.empty()) dims.push_back(1);
  int64_t left = call.shape(0).elements();
  for (int i = dims.size() - 1; i > 0; --i) {
    if (dims[i] <= 0 || left % dims[i] != 0) dims[i] = 1;
    left /= dims[i];
  }
  dims[0] = left;
  call.args.Set("shape", dims);
}

std::vector<Call> SimplifyReshape(const Call& call) {
  const Shape& x = call.shape(0);
  std::vector<Dims> shapes = {
      {x.elements()}, {x.rows(), x.width()}, {x.rows(), 1, x.width()}, {x.elements(), 1}};
  const Dims& dims = call.args.List("shape");
  for (int i = 0; i + 1 < dims.size(); ++i) {
    Dims& merged = shapes.emplace_back(dims);
    merged[i + 1] = std::max<int64_t>(dims[i] * dims[i + 1], -1);
    merged.Erase(i);
  }
  std::vector<Call> calls;
  for (const Dims& shape : shapes) calls.emplace_back(call).args.Set("shape", shape);
  return calls;
}

bool DrawToLayout(Draw& draw, Call& call, int64_t /*budget*/) {
  const Layout layout = draw.Feature("args.layout", [&] {
    return call.input(0).tiled() == draw.Percent(90) ? Layout::kRowMajor : Layout::kTile;
  });
  call.args.Set("layout", std::string(NameOf(layout)));
  return true;
}

}  // namespace

std::vector<OpSpec> Specs() {
  const std::vector<InputSpec> anywhere = {{.name = "x", .may_be_on_host = true}};
  return {
      {.name = "typecast",
       .summary = "x in the step's dtype",
       .inputs = anywhere,
       .needs_dtype = true,
       .exact = true,
       .is_elementwise = true,
       .infer = InferSame,
       .reference = SameValues},
      {.name = "reshape",
       .summary = "The same elements in another shape, which may hold one -1",
       .inputs = anywhere,
       .args = {{"shape", ArgKind::kList}},
       .exact = true,
       .is_elementwise = true,
       .infer = InferReshape,
       .reference = SameValues,
       .draw = DrawReshape,
       .repair = RepairReshape,
       .simplify = SimplifyReshape},
      {.name = "to_layout",
       .summary = "x in tiles or in rows",
       .inputs = anywhere,
       .args = {{.name = "layout", .kind = ArgKind::kWord, .words = {"tile", "row_major"}}},
       .exact = true,
       .is_elementwise = true,
       .infer = [](const Call& call) -> absl::StatusOr<Output> {
         return Output{call.shape(0), call.input(0).dtype,
                       FromName<Layout>(call.args.Word("layout")).value()};
       },
       .reference = SameValues,
       .draw = DrawToLayout},
      {.name = "to_memory_config",
       .summary = "x in the step's memory; `host` downloads, and a host input uploads",
       .inputs = anywhere,
       .needs_memory = true,
       .exact = true,
       .is_elementwise = true,
       .infer = InferSame,
       .reference = SameValues},
  };
}

}  // namespace tilefuzz::layout
