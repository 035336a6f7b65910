// Changing a tensor's dtype, layout, memory or shape. Other families compose their ops from these,
// which are native for every placement.
#pragma once

#include "ops/plan/device_op.h"

namespace tilefuzz::layout {

// Gives `x` itself if it has this spec already. The shape is x's, and neither side is on the host.
// Values are rounded at most once.
Tensor Convert(Device& device, const Tensor& x, const TensorSpec& spec);

// The same into a tensor that the caller has allocated.
void ConvertInto(Device& device, const Tensor& x, const Tensor& output);

// `x` itself if it has that layout, and else a temporary copy in DRAM with exactly the same values.
// The padding of new tiles holds whatever was in L1.
Tensor Tiled(Device& device, const Tensor& x);
Tensor RowMajor(Device& device, const Tensor& x);

// The elements of `x` in a tensor of any spec with as many. A view where the pages allow it.
Tensor Reshape(Device& device, const Tensor& x, const TensorSpec& spec);

// The same where the placement is of no concern: a view, or else a temporary copy in DRAM with the
// same layout and exactly the same values.
Tensor Reshaped(Device& device, const Tensor& x, const Shape& shape);

// The same shape, unless a fault changes it.
Shape ShapeAfterTiling(const Faults& faults, const Shape& shape);

}  // namespace tilefuzz::layout
