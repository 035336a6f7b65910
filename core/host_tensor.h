// A tensor's logical values, as the oracle and the targets exchange them.
#pragma once

#include <vector>

#include "core/dtype.h"
#include "core/shape.h"

namespace tilefuzz {

// Row-major, with no padding. A double holds a value of every dtype exactly.
struct HostTensor {
  Shape shape;
  std::vector<double> values;
};

// Replaces the values with those that the dtype would store. In a block float, the padding that
// shares a block with data counts as 0.
void Quantize(DType dtype, HostTensor& tensor);

}  // namespace tilefuzz
