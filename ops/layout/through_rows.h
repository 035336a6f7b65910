// Filling a tensor of any spec with programs that can only move row-major bytes.
#pragma once

#include "ops/layout/convert.h"

namespace tilefuzz::layout {

// Calls `write` with a row-major tensor that holds `dtype` exactly: `output` itself if it is one,
// and else a temporary in DRAM, which is then converted into `output`.
template <typename Write>
void ThroughRows(Device& device, DType dtype, const Tensor& output, Write write) {
  if (!output.spec.tiled() && output.dtype() == RowMajorDType(dtype)) return write(output);
  const Tensor rows = device.Allocate({output.shape(), RowMajorDType(dtype), Layout::kRowMajor});
  write(rows);
  ConvertInto(device, rows, output);
}

}  // namespace tilefuzz::layout
