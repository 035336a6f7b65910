// The parts of a TTNN call that come from descriptions: a described op's arguments, and the configs
// of any op.
#pragma once

#include <string>

#include "ops/bindings/python_syntax.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz::python {

// "ttnn.topk", or the function of the op's file that makes the call.
std::string DescribedFunction(const OpSpec& op);
absl::StatusOr<Lines> DescribedArguments(const OpSpec& op, const Call& call, const Lines& inputs);

// What a TTNN call of the op needs before it: its own function, if it has one.
absl::StatusOr<std::string> DefinitionsOfCall(const OpSpec& op);

// "program_config=ttnn.Blocks(h=1, w=2)", for each.
Lines ConfigArguments(const OpSpec& op, const Args& args);

// A call of the function that PythonCode::reference_source defines. It gives a list of tensors.
std::string ReferenceCall(const OpSpec& op, const Call& call, const Lines& inputs);

}  // namespace tilefuzz::python
