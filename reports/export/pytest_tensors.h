// The Python that makes a case's tensors, as targets/python/tilefuzz/ttnn/tensors.py does.
#pragma once

#include <string>

#include "core/case/case.h"
#include "core/status.h"
#include "ops/bindings/bindings.h"

namespace tilefuzz::python {

// A memory config: a constant, or a variable with the statement that sets it. Empty for the host.
struct Placement {
  Lines statements;
  std::string config;
};

// An error, here and below, says why TTNN cannot express this. `shape` is for `shard_from`.
absl::StatusOr<Placement> Place(const MemoryConfig& memory, const Shape& shape,
                                const std::string& variable);

struct Upload {
  Lines values;  // In torch.
  Lines transfer;
};

absl::StatusOr<Upload> WriteUpload(const Input& input, const Variables& variables, bool shapes_only,
                                   const Chip& chip);

}  // namespace tilefuzz::python
