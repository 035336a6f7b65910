// The descriptions of TTNN's ops that come with tilefuzz. They are written in Python, in
// targets/python/tilefuzz/ops, from which `./dev format` generates descriptions.jsonl.
#pragma once

#include <functional>
#include <string>

#include "ops/described/op.h"

namespace tilefuzz {

// For the first list of ops.
void AddShippedOps(std::vector<OpSpec>& ops);

// As PythonCode::evaluate, for the op of that name.
using PythonReferences = absl::StatusOr<std::vector<described::OutputValues>> (*)(
    const std::string& op, const Call&, std::span<const described::InputValues>, described::Floats);

// Until this is called, only the ops of the device model have a reference.
void SetPythonReferences(PythonReferences references);

}  // namespace tilefuzz
