#include "core/tensor/tensor_spec.h"

#include "core/arithmetic.h"
#include "core/tensor/tile.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

int64_t RowMajorPageWidth(const TensorSpec& spec) {
  const MemoryConfig& memory = spec.memory;
  const bool cuts_rows = memory.sharded() && memory.strategy != Strategy::kHeight &&
                         !memory.shard_shape.empty() && memory.shard_shape[-1] > 0;
  return cuts_rows ? memory.shard_shape[-1] : spec.shape.width();
}

}  // namespace

PaddedShape PaddedShapeOf(const TensorSpec& spec) {
  PaddedShape padded(spec.shape.dims().Lifted(spec.tiled() ? 2 : 1));
  if (spec.tiled()) {
    padded[-2] = RoundUp(spec.shape.height(), kTileSide);
    padded[-1] = RoundUp(spec.shape.width(), kTileSide);
  } else if (spec.shape.width() > 0) {
    padded[-1] = RoundUp(spec.shape.width(), RowMajorPageWidth(spec));
  }
  return padded;
}

PageGrid PageGridOf(const TensorSpec& spec) {
  const Shape& shape = spec.shape;
  if (spec.tiled()) {
    const int64_t rows = SaturatingProduct(shape.planes(), RoundUp(shape.height(), kTileSide));
    return {kTileSide, kTileSide, TileBytes(spec.dtype), rows / kTileSide, TilesFor(shape.width())};
  }
  const int64_t width = RowMajorPageWidth(spec);
  return {1, width, width * ElementBytes(spec.dtype), shape.rows(),
          width == 0 ? 0 : CeilDiv(shape.width(), width)};
}

std::string ToString(const TensorSpec& spec) {
  return Cat(ToString(spec.shape, PaddedShapeOf(spec)), " ", spec.dtype, " ", spec.layout, " ",
             spec.memory);
}

}  // namespace tilefuzz
