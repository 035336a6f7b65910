#include "core/tensor/host_tensor.h"

#include <algorithm>

#include "core/tensor/block_float.h"
#include "core/tensor/number_format.h"
#include "core/vectorized.h"

namespace tilefuzz {
namespace {

void QuantizeBlock(DType dtype, double* values, int count) {
  BlockValues block;
  for (int i = 0; i < kBlockSize; ++i) block[i] = static_cast<float>(i < count ? values[i] : 0);
  block = DecodeBlock(dtype, EncodeBlock(dtype, block));
  for (int i = 0; i < kBlockSize; ++i) {
    if (i < count) values[i] = block[i];
  }
}

}  // namespace

void Quantize(DType dtype, HostTensor& tensor) {
  double* const values = tensor.values.data();
  const int64_t size = std::ssize(tensor.values);
  if (!IsBlockFloat(dtype)) {
    return WithRounding(dtype, [=](auto round) {
      VectorizedFor(size, [=](int64_t i) { values[i] = round(values[i]); });
    });
  }
  Vectorized([=, width = tensor.shape.width()] {
    for (int64_t row = 0; row < size; row += width) {
      for (int64_t column = 0; column < width; column += kBlockSize) {
        QuantizeBlock(dtype, values + row + column,
                      static_cast<int>(std::min<int64_t>(kBlockSize, width - column)));
      }
    }
  });
}

}  // namespace tilefuzz
