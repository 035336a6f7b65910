// Draws a tensor in text for `show`: its tiles or rows, their padding, and each one's core or bank.
#pragma once

#include <string>

#include "core/tensor/chip.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz {

// An invalid spec is drawn as far as it can be, with the reason, so that one sees which shards have
// no core. The middle of a large tensor is left out.
std::string DrawTensor(const TensorSpec& spec, const Chip& chip);

// The tensor's name and spec, followed by its drawing.
std::string DescribeTensor(const std::string& name, TensorSpec spec, const Chip& chip);

}  // namespace tilefuzz
