// The Python that makes a case's tensors, as targets/python/tilefuzz/ttnn/tensors.py does.
#pragma once

#include <string>

#include "core/case/case.h"
#include "core/status.h"
#include "reports/export/python_syntax.h"

namespace tilefuzz::pytest {

std::string DTypeName(DType dtype);
std::string LayoutName(Layout layout);
std::string StrategyName(Strategy strategy);

// `values`, an expression, cut and wrapped into an integer dtype.
std::string WrapInto(DType dtype, const std::string& values);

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

}  // namespace tilefuzz::pytest
