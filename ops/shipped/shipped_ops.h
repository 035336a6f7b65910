// The descriptions of TTNN's ops that come with tilefuzz. They are written in Python, in
// targets/python/tilefuzz/ops, from which `./dev format` generates descriptions.jsonl.
#pragma once

#include <functional>
#include <string>

#include "ops/described/op.h"

namespace tilefuzz {

using ReferenceOfOp = std::function<decltype(described::PythonCode::evaluate)(const std::string&)>;

// Adds them to the list of ops. It must come before any other description is added.
absl::Status AddShippedOps(const ReferenceOfOp& reference_of);

}  // namespace tilefuzz
