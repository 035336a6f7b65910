// The programs that apply a function to each element of one tensor, and pack to any dtype.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device_model/device.h"

namespace tilefuzz::layout {

// Works in place, on padding too. The input's dtype decides which of the two is called; a null one
// leaves the values as they are.
struct ElementFunction {
  void (*on_floats)(std::span<float> values, double parameter) = nullptr;
  void (*on_integers)(std::span<int64_t> values, double parameter) = nullptr;
  double parameter = 0;
};

// `output` has the shape and layout of `x`. The program is named `family` and one of ".tiles",
// ".rows" and ".shards"; in the last, each core works on its own shard with no transfer.
void MapElements(Device& device, std::string_view family, const ElementFunction& function,
                 const Tensor& x, const Tensor& output);

std::vector<std::string> MapVariants(std::string_view family);

}  // namespace tilefuzz::layout
