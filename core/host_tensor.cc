#include "core/host_tensor.h"

#include <algorithm>
#include <array>

#include "core/number_format.h"

namespace tilefuzz {

void Quantize(DType dtype, HostTensor& tensor) {
  std::vector<double>& values = tensor.values;
  if (!IsBlockFloat(dtype)) {
    for (double& value : values) value = RoundTo(dtype, value);
    return;
  }
  const int64_t width = tensor.shape.width();
  for (int64_t row = 0; row < std::ssize(values); row += width) {
    for (int64_t column = 0; column < width; column += kBlockSize) {
      const int64_t count = std::min<int64_t>(kBlockSize, width - column);
      std::array<float, kBlockSize> block{};
      std::array<uint8_t, kBlockSize> codes;
      std::copy_n(&values[row + column], count, block.begin());
      DecodeBlock(dtype, EncodeBlock(dtype, block.data(), codes.data()), codes.data(),
                  block.data());
      std::copy_n(block.begin(), count, &values[row + column]);
    }
  }
}

}  // namespace tilefuzz
