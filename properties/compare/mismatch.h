// Tells an engineer where the wrong elements of a tensor lie.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/tensor/host_tensor.h"
#include "core/tensor/precision.h"
#include "core/tensor/tensor_spec.h"
#include "ops/spec/reference.h"

namespace tilefuzz {

// The first wrong element with its tile, shard and core, the box around all of them, and the PCC,
// which is printed and never decides. `wrong` is not empty.
std::string DescribeMismatch(std::span<const int64_t> wrong, const Expected& expected,
                             const HostTensor& actual, const TensorSpec& spec,
                             const Precision::Approximation& slack = {});

// The same where one exact tensor was expected.
std::string DescribeMismatch(std::span<const int64_t> wrong, const PackedTensor& expected,
                             const PackedTensor& actual, const TensorSpec& spec);

}  // namespace tilefuzz
