// The programs that combine corresponding elements of two or three tensors, which they broadcast.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/tile.h"
#include "device_model/device.h"

namespace tilefuzz::binary {

inline constexpr int kMostInputs = 3;

// A run of elements from each input.
template <Lane T>
using Lanes = std::array<Tile<T>, kMostInputs>;

// Leaves its results in the first `count` lanes of the first input. The last input's dtype decides
// which of the two is called, and integer results wrap in it.
struct Combiner {
  void (*on_floats)(Lanes<float>& lanes, int64_t count) = nullptr;
  void (*on_integers)(Lanes<int64_t>& lanes, int64_t count) = nullptr;
  // The first input, whatever its dtype, arrives as 1 where it is not zero.
  bool first_is_mask = false;
};

// The inputs have the output's layout, and shapes that broadcast to its shape.
void Combine(Device& device, const Combiner& combiner, std::span<const Tensor> inputs,
             const Tensor& output);

std::vector<std::string> CombineVariants();

bool AnyIsBroadcast(std::span<const Tensor> inputs, const Shape& output);

}  // namespace tilefuzz::binary
