#include "ops/binary/spec_broadcast.h"

#include <algorithm>

#include "ops/spec/draw_shapes.h"

namespace tilefuzz::binary {
namespace {

// Which dims of an operand are 1. Targets have a reader for each of these.
enum class Pattern : uint8_t { kRow, kColumn, kScalarPerPlane, kOuter, kAny };

// A plane takes a tile however small it is, so it counts as this many elements.
constexpr int64_t kElementsPerPlane = 128;

void Collapse(Draw& draw, Dims& dims) {
  using enum Pattern;
  const Pattern pattern = draw.Among({kRow, kColumn, kScalarPerPlane, kOuter, kAny});
  const int outer_percent = pattern == kOuter || pattern == kAny ? 50 : draw.Among({0, 40, 100});
  for (int i = -dims.size(); i < 0; ++i) {
    const bool collapses = i < -2 || pattern == kAny ? draw.Percent(outer_percent)
                                                     : pattern == kScalarPerPlane ||
                                                           pattern == (i == -2 ? kRow : kColumn);
    if (collapses) dims[i] = 1;
  }
}

// Gives other sizes to some dims of 1, while the tensor stays within the budget.
void Grow(Draw& draw, Shape& shape, std::string_view input, int64_t budget) {
  const int64_t most_planes = std::max<int64_t>(budget / kElementsPerPlane, 6);
  for (const int64_t from_front : draw.Permutation(shape.rank())) {
    const int64_t i = from_front - shape.rank();
    if (shape[i] != 1 || shape.elements() == 0 || draw.Percent(30)) continue;
    const int64_t room = budget / shape.elements();
    if (draw.Percent(1)) {
      shape[i] = 0;
    } else if (i >= -2) {
      shape[i] = draw.Size(Cat(input, i == -1 ? ".w" : ".h"), room);
    } else {
      shape[i] = draw.Between(1, std::min<int64_t>({room, most_planes / shape.planes(), 4}));
    }
  }
}

}  // namespace

Shape DrawFirstOperand(Draw& draw, int64_t budget) {
  // Readers handle the outermost dims of a high rank separately, so such ranks are drawn more
  // often.
  const bool is_deep = !draw.Pinned("rank") && draw.Percent(12);
  Shape shape = DrawShape(draw, budget, is_deep ? kMaxRank - 2 : 0);
  if (draw.Percent(25)) Collapse(draw, shape.dims());
  return shape;
}

void AddBroadcastInput(Draw& draw, Call& call, int64_t budget) {
  Shape shape;
  for (const auto& input : call.inputs) shape = Broadcast(shape, input->shape).value();
  const std::string input = Cat("in", call.inputs.size());
  const int rank = draw.Feature(Cat(input, ".rank"),
                                [&] { return draw.Percent(70) ? shape.rank() : DrawRank(draw); });
  shape = Shape(shape.dims().Lifted(rank));
  if (draw.Percent(70)) {
    const Shape before = shape;
    Grow(draw, shape, input, budget);
    if (shape == before || draw.Percent(50)) Collapse(draw, shape.dims());
  }
  call.AddInput(Shape(shape.dims().Slice(shape.rank() - rank)));
}

// Where two inputs disagree on a dim, the later one is changed.
void RepairBroadcast(Call& call) {
  Dims full = Dims::Filled(Dims::kCapacity, 1);
  for (auto& input : call.inputs) {
    if (!input) continue;
    for (int i = -input->shape.rank(); i < 0; ++i) {
      if (full[i] == 1) full[i] = input->shape[i];
      if (input->shape[i] != 1) input->shape[i] = full[i];
    }
  }
}

// Inputs line up from their last dims, so a dim is dropped from all of them, or made smaller in
// all.
std::vector<Call> SimplifyBroadcast(const Call& call) {
  std::vector<Call> calls;
  const auto change_all = [&](int from_end, auto change) {
    Call changed = call;
    for (auto& input : changed.inputs) {
      if (input && input->shape.rank() >= -from_end) change(input->shape.dims());
    }
    if (changed.inputs != call.inputs) calls.push_back(std::move(changed));
  };
  for (int i = -kMaxRank; i < 0; ++i) {
    change_all(i, [i](Dims& dims) { dims.Erase(i); });
    for (const int64_t size : {1, 2, 33}) {
      change_all(i, [i, size](Dims& dims) { dims[i] = std::min(dims[i], size); });
    }
  }
  return calls;
}

}  // namespace tilefuzz::binary
