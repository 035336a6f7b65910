// NumPy's .npy format, for looking at a case's tensors in Python.
#pragma once

#include <string>

#include "core/tensor/host_tensor.h"

namespace tilefuzz {

// As float32, or as int64 for an integer dtype.
std::string ToNpy(DType dtype, const HostTensor& tensor);

// Whether a file with this start came from ToNpy. NumPy ends its header differently.
bool StartsAsOurNpy(std::string_view start);

}  // namespace tilefuzz
