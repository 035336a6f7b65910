// The descriptions of TTNN's ops that come with tilefuzz. They are written in Python, in
// targets/python/tilefuzz/ops, from which `./dev format` generates descriptions.jsonl.
#pragma once

#include <functional>
#include <string>

#include "ops/described/op.h"

namespace tilefuzz {

// Reading all descriptions takes several times as long as the rest of starting up, so the list of
// ops reads each one when it is first needed.
class ShippedOp {
 public:
  static std::vector<ShippedOp> All();

  std::string_view name() const;
  OpSpec Read() const;

 private:
  explicit ShippedOp(std::string_view line) : line_(line) {}

  std::string_view line_;
};

// To a shipped or a built-in op.
void AddShippedConfigs(OpSpec& op);

// As PythonCode::evaluate, for the op of that name.
using PythonReferences = absl::StatusOr<std::vector<described::OutputValues>> (*)(
    const std::string& op, const Call&, std::span<const described::InputValues>, described::Floats);

// Until this is called, only the ops of the device model have a reference.
void SetPythonReferences(PythonReferences references);

}  // namespace tilefuzz
