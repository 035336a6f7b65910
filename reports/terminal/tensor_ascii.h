// How a tensor lies in memory, drawn in text for `show`: its tiles or rows, their padding, and who
// holds each.
#pragma once

#include <string>

#include "core/tensor/chip.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz {

// An invalid spec is drawn as far as it can be, with the reason, so that one sees which shards have
// no core. The middle of a large tensor is left out.
std::string DrawTensor(const TensorSpec& spec, const Chip& chip);

}  // namespace tilefuzz
