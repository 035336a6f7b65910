// Moving whole tensors between the host and the device's pages.
#pragma once

#include "core/tensor/packed_tensor.h"
#include "device_model/device.h"

namespace tilefuzz {

// Allocates a tensor and packs `values`, which are quantised, into it. The padding gets `padding`,
// except where it shares a block float's exponent with data. On a shapes-only device `values` is
// not looked at.
Tensor Upload(Device& device, const TensorSpec& spec, const PackedTensor& values,
              double padding = 0);

// The logical values. Not for a shapes-only device.
PackedTensor Download(const Tensor& tensor);

// The same pages, padding and all, from the host to the device or back. Only what a shard's width
// adds to a row is not carried over.
Tensor MoveAcrossHost(Device& device, const Tensor& tensor, const MemoryConfig& memory);

}  // namespace tilefuzz
