// The program that reduces each window of an image to a pixel. It reads windows straight from the
// input's rows, one to a pixel, so it needs no halo.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device_model/device.h"

namespace tilefuzz::pool {

enum class Reduction : uint8_t { kMax, kAverage };

// The windows along the height of the image, or along its width.
struct WindowAxis {
  int64_t pixels = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
  int64_t windows = 1;
};

// Both tensors are row-major, with a row for each pixel.
void ReduceWindows(Device& device, Reduction reduction, const WindowAxis& down,
                   const WindowAxis& across, const Tensor& x, const Tensor& output);

std::vector<std::string> WindowVariants();

}  // namespace tilefuzz::pool
