#include "device_model/host_transfer.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/tensor/number_format.h"
#include "core/tensor/tile.h"

namespace tilefuzz {
namespace {

// Calls visit(page, start, patch) with the logical elements in each page, the first of which is at
// `start` in row-major order.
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
        visit(page++, (plane * height + y) * width + x,
              Patch{std::min(grid.page_height, height - y), std::min(grid.page_width, width - x),
                    width});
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

// On the host, rows lie end to end.
bool IsOneRun(const Tensor& tensor) {
  const PageMap& map = *tensor.allocation->map();
  return map.buffer() == Buffer::kHost &&
         map.stride() == tensor.shape().width() * ElementBytes(tensor.dtype());
}

void WriteBlocks(const Tensor& tensor, const HostTensor& host, double padding) {
  ForEachPage(tensor.spec, [&](int64_t page, int64_t start, Patch patch) {
    PackPatch(tensor.dtype(), &host.values[start], patch, padding,
              PageToWrite(tensor, page).data());
  });
}

HostTensor ReadBlocks(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  HostTensor host = {tensor.shape(), HostValues(tensor.shape().elements())};
  ForEachPage(tensor.spec, [&](int64_t page, int64_t start, Patch patch) {
    UnpackPatch(dtype, PageToRead(tensor, page, TileBytes(dtype)).data(), patch,
                &host.values[start]);
  });
  return host;
}

void WriteTiles(const Tensor& tensor, const PackedTensor& host, double padding) {
  const DType dtype = tensor.dtype();
  ForEachPage(tensor.spec, [&](int64_t page, int64_t start, Patch patch) {
    CopyPatchToTile(dtype, host.bytes() + start * ElementBytes(dtype), patch, padding,
                    PageToWrite(tensor, page).data());
  });
}

void ReadTiles(const Tensor& tensor, PackedTensor& host) {
  const DType dtype = tensor.dtype();
  ForEachPage(tensor.spec, [&](int64_t page, int64_t start, Patch patch) {
    CopyTileToPatch(dtype, PageToRead(tensor, page, TileBytes(dtype)).data(), patch,
                    host.bytes() + start * ElementBytes(dtype));
  });
}

[[gnu::flatten]] void WriteRows(const Tensor& tensor, const PackedTensor& host, double padding) {
  const int64_t bytes = ElementBytes(tensor.dtype());
  // Only read from.
  const Bytes all(const_cast<std::byte*>(host.bytes()), host.size() * bytes);
  if (IsOneRun(tensor)) return tensor.allocation->ForWriting({}, all.size()).CopyFrom(all);
  std::array<std::byte, sizeof(double)> packed_padding{};
  PackElements(tensor.dtype(), &padding, 1, packed_padding.data());
  ForEachPage(tensor.spec, [&](int64_t page, int64_t start, Patch patch) {
    const Bytes row = PageToWrite(tensor, page);
    row.CopyFrom(all.Sub(start * bytes, patch.columns * bytes));
    for (int64_t at = patch.columns * bytes; at < row.size(); at += bytes) {
      std::memcpy(row.Sub(at, bytes).data(), packed_padding.data(), bytes);
    }
  });
}

[[gnu::flatten]] void ReadRows(const Tensor& tensor, PackedTensor& host) {
  const int64_t bytes = ElementBytes(tensor.dtype());
  const Bytes all(host.bytes(), host.size() * bytes);
  if (IsOneRun(tensor)) return all.CopyFrom(PageToRead(tensor, 0, all.size()));
  ForEachPage(tensor.spec, [&](int64_t page, int64_t start, Patch patch) {
    const Bytes row = PageToRead(tensor, page, patch.columns * bytes);
    all.Sub(start * bytes, row.size()).CopyFrom(row);
  });
}

}  // namespace

Tensor Upload(Device& device, const TensorSpec& spec, const PackedTensor& values, double padding) {
  Tensor tensor = device.Allocate(spec);
  if (device.shapes_only() || spec.shape.elements() == 0) return tensor;
  padding = RoundTo(spec.dtype, padding);
  const auto write = spec.tiled() ? WriteTiles : WriteRows;
  if (IsBlockFloat(spec.dtype)) {
    WriteBlocks(tensor, values.unpacked(), padding);
  } else if (values.dtype() == spec.dtype) {
    write(tensor, values, padding);
  } else {
    write(tensor, Packed(values.unpacked(), spec.dtype), padding);
  }
  return tensor;
}

PackedTensor Download(const Tensor& tensor) {
  if (tensor.shape().elements() == 0) return HostTensor{tensor.shape()};
  if (IsBlockFloat(tensor.dtype())) return ReadBlocks(tensor);
  PackedTensor host(tensor.shape(), tensor.dtype());
  (tensor.spec.tiled() ? ReadTiles : ReadRows)(tensor, host);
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
