#include "device_model/host_transfer.h"

#include <algorithm>

#include "core/number_format.h"
#include "core/tile.h"

namespace tilefuzz {
namespace {

// The logical elements in one page: `rows` runs of `columns`, the first at `start` in row-major
// order.
struct Patch {
  int64_t page;
  int64_t start;
  int64_t rows;
  int64_t columns;
};

template <typename Visit>
void ForEachPage(const TensorSpec& spec, Visit visit) {
  const PageGrid grid = PageGridOf(spec);
  if (grid.pages() == 0) return;
  const int64_t height = spec.shape.height();
  const int64_t width = spec.shape.width();
  const int64_t planes = spec.shape.planes();
  int64_t page = 0;
  for (int64_t plane = 0; plane < planes; ++plane) {
    for (int64_t y = 0; y < height; y += grid.page_height) {
      for (int64_t x = 0; x < width; x += grid.page_width) {
        visit(Patch{page++, (plane * height + y) * width + x,
                    std::min(grid.page_height, height - y), std::min(grid.page_width, width - x)});
      }
    }
  }
}

Bytes PageToRead(const Tensor& tensor, int64_t page, int64_t size) {
  return tensor.allocation->ForReading(tensor.allocation->map()->Locate(page), size);
}

Bytes PageToWrite(const Tensor& tensor, int64_t page) {
  const PageMap& map = *tensor.allocation->map();
  return tensor.allocation->ForWriting(map.Locate(page), map.grid().page_bytes);
}

void WriteTiles(const Tensor& tensor, const HostTensor& values, double padding) {
  const int64_t width = tensor.shape().width();
  Tile<double> tile;
  ForEachPage(tensor.spec, [&](const Patch& patch) {
    if (patch.rows * patch.columns < kTileElements) tile.fill(padding);
    const int64_t shared_columns =
        IsBlockFloat(tensor.dtype()) ? RoundUp(patch.columns, kBlockSize) : patch.columns;
    for (int64_t row = 0; row < patch.rows; ++row) {
      double* const lanes = &tile[row * kTileSide];
      std::copy_n(&values.values[patch.start + row * width], patch.columns, lanes);
      std::fill(lanes + patch.columns, lanes + shared_columns, 0);
    }
    PackTile(tensor.dtype(), tile, PageToWrite(tensor, patch.page).data());
  });
}

void WriteRows(const Tensor& tensor, const HostTensor& values, double padding) {
  const int64_t element_bytes = ElementBytes(tensor.dtype());
  ForEachPage(tensor.spec, [&](const Patch& patch) {
    const Bytes page = PageToWrite(tensor, patch.page);
    PackElements(tensor.dtype(), &values.values[patch.start], patch.columns, page.data());
    for (int64_t at = patch.columns * element_bytes; at < page.size(); at += element_bytes) {
      PackElements(tensor.dtype(), &padding, 1, page.data() + at);
    }
  });
}

}  // namespace

Tensor Upload(Device& device, const TensorSpec& spec, const HostTensor& values, double padding) {
  Tensor tensor = device.Allocate(spec);
  if (!device.shapes_only()) (spec.tiled() ? WriteTiles : WriteRows)(tensor, values, padding);
  return tensor;
}

HostTensor Download(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  const int64_t width = tensor.shape().width();
  HostTensor host = {tensor.shape(), std::vector<double>(tensor.shape().elements())};
  Tile<double> tile;
  ForEachPage(tensor.spec, [&](const Patch& patch) {
    double* const first = &host.values[patch.start];
    if (!tensor.spec.tiled()) {
      const Bytes page = PageToRead(tensor, patch.page, patch.columns * ElementBytes(dtype));
      return UnpackElements(dtype, page.data(), patch.columns, first);
    }
    UnpackTile(dtype, PageToRead(tensor, patch.page, TileBytes(dtype)).data(), tile);
    for (int64_t row = 0; row < patch.rows; ++row) {
      std::copy_n(&tile[row * kTileSide], patch.columns, first + row * width);
    }
  });
  return host;
}

Tensor MoveAcrossHost(Device& device, const Tensor& tensor, const MemoryConfig& memory) {
  const TensorSpec spec = {tensor.shape(), tensor.dtype(), tensor.spec.layout, memory};
  if (device.shapes_only()) return device.Allocate(spec);
  if (!spec.tiled()) return Upload(device, spec, Download(tensor));
  Tensor moved = device.Allocate(spec);
  const PageGrid grid = moved.page_grid();
  for (int64_t page = 0; page < grid.pages(); ++page) {
    PageToWrite(moved, page).CopyFrom(PageToRead(tensor, page, grid.page_bytes));
  }
  return moved;
}

}  // namespace tilefuzz
