// A conv's tensors, on the device and in the form that its programs read.
#pragma once

#include <optional>

#include "ops/conv/geometry.h"

namespace tilefuzz::conv {

// All are tiled on the 1x1 path, and row-major otherwise.
struct Operands {
  Tensor pixels;  // [N*H*W, C]
  // [kh*kw*C/groups, Co]. A column holds only the weights of its own group.
  Tensor weights;
  std::optional<Tensor> bias;  // [1, Co]
};

// What has to be copied goes to DRAM. As in TTNN, the host rearranges the weight and the bias.
Operands PrepareOperands(const DeviceCall& call, const Geometry& geometry, Layout layout);

}  // namespace tilefuzz::conv
