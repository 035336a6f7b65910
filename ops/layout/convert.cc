#include "ops/layout/convert.h"

#include "core/tensor/tile.h"
#include "ops/layout/copy.h"
#include "ops/layout/map_elements.h"
#include "ops/layout/tilize.h"

namespace tilefuzz::layout {
namespace {

// Longer rows go in chunks, so that no circular buffer grows with the width.
constexpr int64_t kLargestCopiedPageBytes = 8192;

// Whether tensors of the two shapes, in this layout, hold the same elements in the same pages.
bool SamePages(const Faults& faults, const Shape& a, const Shape& b, Layout layout) {
  if (a.width() != b.width()) return false;
  if (layout == Layout::kRowMajor || faults.on("reshape-view-ignores-height")) return true;
  return a.height() == b.height() || (a.height() % kTileSide == 0 && b.height() % kTileSide == 0);
}

// ND shards cut each dim by itself, so another shape would put the pages elsewhere.
bool CanView(const Faults& faults, const Tensor& x, const Shape& shape) {
  if (shape == x.shape()) return true;
  const bool is_nd = x.spec.memory.strategy == Strategy::kNd;
  return !is_nd && x.shape().elements() > 0 && SamePages(faults, x.shape(), shape, x.spec.layout);
}

}  // namespace

Tensor Convert(Device& device, const Tensor& x, const TensorSpec& spec) {
  if (x.spec == spec) return x;
  Tensor output = device.Allocate(spec);
  ConvertInto(device, x, output);
  return output;
}

void ConvertInto(Device& device, const Tensor& x, const Tensor& output) {
  if (x.spec.layout != output.spec.layout) {
    return (output.spec.tiled() ? Tilize : Untilize)(device, x, output);
  }
  if (x.dtype() != output.dtype()) return MapElements(device, "typecast", {}, x, output);
  const int64_t page_bytes = x.page_grid().page_bytes;
  const bool same_pages =
      page_bytes == output.page_grid().page_bytes && page_bytes <= kLargestCopiedPageBytes;
  (same_pages ? CopyPages : CopyRows)(device, x, output);
}

Tensor Tiled(Device& device, const Tensor& x) {
  return x.spec.tiled() ? x : Convert(device, x, {x.shape(), x.dtype(), Layout::kTile});
}

Tensor RowMajor(Device& device, const Tensor& x) {
  if (!x.spec.tiled()) return x;
  return Convert(device, x, {x.shape(), RowMajorDType(x.dtype()), Layout::kRowMajor});
}

Tensor Reshape(Device& device, const Tensor& x, const TensorSpec& spec) {
  if (CanView(device.faults(), x, spec.shape)) return Convert(device, View(x, spec.shape), spec);
  Tensor output = device.Allocate(spec);
  const Tensor rows = RowMajor(device, x);
  if (!spec.tiled() && spec.dtype == rows.dtype()) {
    CopyRows(device, rows, output);
  } else {
    ConvertInto(device, Reshaped(device, rows, spec.shape), output);
  }
  return output;
}

Tensor Reshaped(Device& device, const Tensor& x, const Shape& shape) {
  if (CanView(device.faults(), x, shape)) return View(x, shape);
  return Reshape(device, x, {shape, RowMajorDType(x.dtype()), x.spec.layout});
}

Shape ShapeAfterTiling(const Faults& faults, const Shape& shape) {
  return faults.on("tilize-raises-rank") && shape.rank() == 1 ? Shape(shape.dims().Lifted(2))
                                                              : shape;
}

}  // namespace tilefuzz::layout
