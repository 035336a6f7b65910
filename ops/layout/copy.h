// The programs that move bytes as they are, between any two placements.
#pragma once

#include "device_model/device.h"

namespace tilefuzz::layout {

// Page by page. The tensors have equal pages, and as many.
void CopyPages(Device& device, const Tensor& x, const Tensor& output);

// In row-major order. The tensors are row-major, of one dtype, and have as many elements.
void CopyRows(Device& device, const Tensor& x, const Tensor& output);

}  // namespace tilefuzz::layout
