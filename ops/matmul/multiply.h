// The matmul program, which the 1x1 path of conv uses too.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "device_model/device.h"

namespace tilefuzz::matmul {

inline constexpr std::string_view kMultiplyProgram = "matmul.blocks";
inline constexpr std::string_view kReuseProgram = "matmul.reuse";
inline constexpr std::string_view kReuseConfig = "MatmulMultiCoreReuseProgramConfig";

// What that config fixes, in tiles. A core's block is `per_core_rows` high, and as wide as the
// output.
struct ReuseBlocks {
  int columns_of_cores;
  int rows_of_cores;
  int64_t per_core_rows;
  int64_t subblock_height;
  int64_t subblock_width;
  int64_t inner_step;
};

// output = a x b + bias. All are tiled, in any placement, and a rank below 2 is one row. The batch
// dims of `a` and `b`, their product and the bias all broadcast to the output.
void Multiply(Device& device, const Tensor& a, const Tensor& b, const std::optional<Tensor>& bias,
              const Tensor& output, const std::optional<ReuseBlocks>& reuse = std::nullopt);

// The most that the circular buffers of that program take, with any bias.
int64_t MultiplyBufferBytes(const TensorSpec& a, DType b, const TensorSpec& output);

}  // namespace tilefuzz::matmul
