#include "core/tensor_spec.h"

#include "core/arithmetic.h"
#include "core/text.h"
#include "core/tile.h"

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
  Dims dims = spec.shape.dims().Lifted(spec.tiled() ? 2 : 1);
  if (spec.tiled()) {
    dims[-2] = RoundUp(dims[-2], kTileSide);
    dims[-1] = RoundUp(dims[-1], kTileSide);
  } else if (dims[-1] > 0) {
    dims[-1] = RoundUp(dims[-1], RowMajorPageWidth(spec));
  }
  return PaddedShape(dims);
}

PageGrid PageGridOf(const TensorSpec& spec) {
  const PaddedShape padded = PaddedShapeOf(spec);
  if (spec.tiled()) {
    return {kTileSide, kTileSide, TileBytes(spec.dtype), padded.rows() / kTileSide,
            padded.width() / kTileSide};
  }
  const int64_t width = RowMajorPageWidth(spec);
  return {1, width, width * ElementBytes(spec.dtype), padded.rows(),
          width == 0 ? 0 : padded.width() / width};
}

std::string ToString(const TensorSpec& spec) {
  return Cat(ToString(spec.shape, PaddedShapeOf(spec)), " ", spec.dtype, " ", spec.layout, " ",
             spec.memory);
}

}  // namespace tilefuzz
