#include "generators/edits/related.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/tensors/draw_tensor.h"

namespace tilefuzz {
namespace {

// With the same volume, with the same padded size, or twice or half as large under the same shards.
Shape DrawRelatedShape(Draw& draw, Shape shape, int64_t kind) {
  const auto axis_from = [&](int first) {
    return draw.Between(std::max(first, 0), shape.rank() - 1);
  };
  int64_t& size = shape[axis_from(kind == 1 || kind == 2 ? shape.rank() - 2 : 0)];
  if (kind == 0) {
    std::swap(size, shape[axis_from(0)]);
  } else if (kind == 3) {
    size = draw.Percent(50) ? size * 2 : CeilDiv(size, 2);
  } else if (size > 0) {
    size = RoundUp(size, kTileSide) - draw.Between(0, kTileSide - 1);
  }
  return shape;
}

}  // namespace

Edit DrawOtherArguments(Draw& draw, const Case& c, int64_t budget) {
  const TracedStep first = Trace(c).front();
  Call other = {{first.call.inputs[0]}};
  if (!first.op->draw || !first.op->draw(draw, other, budget)) return {};
  FillFixedDefaults(*first.op, other.args);
  return {SetCall{0, other}};
}

Edit DrawRelatedCall(Draw& draw, const Case& c, const Chip& chip, int64_t budget) {
  auto [op, call, inferred] = Trace(c).back();
  const size_t t = draw.Percent(70) ? 0 : draw.Between(0, std::ssize(c.tensors) - 1);
  const TensorSpec& spec = c.tensors[t].spec;
  const int64_t kind = draw.Between(spec.shape.rank() == 0 ? 4 : 0, 8);
  if (kind < 4) return {SetField{{Part::kShape, t}, DrawRelatedShape(draw, spec.shape, kind)}};
  if (kind == 4 && (op->needs_dtype || !IsInteger(inferred->natural_dtype))) {
    const DTypes allowed = op->needs_dtype ? DTypes::kAny : DTypes::kFloats;
    return {SetField{{Part::kOutputDType}, DrawDType(draw, "out.", allowed, std::nullopt)}};
  }
  if (kind == 5) return {SetField{{Part::kMemory, t}, DrawMemory(draw, "", spec, chip)}};
  if (kind == 6) return DrawOtherArguments(draw, c, budget);
  if (kind != 7 || !call.Has(1) || op->input(1).is_parameter) return {};
  std::swap(call.shape(0), call.shape(1));
  return {SetCall{0, call}};
}

}  // namespace tilefuzz
