// How each op is called in TTNN and in torch, as Python source. The TTNN targets run the very text
// that an exported test holds.
#pragma once

#include <string>

#include "ops/bindings/python_syntax.h"
#include "ops/spec/call.h"

namespace tilefuzz::python {

std::string Upper(std::string_view word);
std::string DTypeName(DType dtype);
std::string LayoutName(Layout layout);
std::string StrategyName(Strategy strategy);

// `values`, an expression, cut and wrapped into an integer dtype.
std::string WrapInto(DType dtype, const std::string& values);

// `inputs` are expressions, and empty where skipped. `memory_config` is empty unless the step asks
// for one on the device. `into` are the preallocated outputs, which have the dtype and the memory
// that the step asks for. An error says why TTNN cannot be asked for this call.
absl::StatusOr<std::string> TtnnCall(const OpSpec& op, const Call& call, const Lines& inputs,
                                     const std::string& memory_config, const Lines& into = {});

struct Reference {
  // The result of a valid call on float64 and int64 inputs, before it is rounded to the output's
  // dtype.
  std::string code;
  // The op has several right results, so the code is a statement that checks `actual`.
  bool is_assertion = false;
};

// Of a built-in op.
Reference TorchReference(const TracedStep& step, const Lines& inputs, const std::string& actual);

// The same call for the torch target, which may be invalid. Empty unless the op is built in, and
// its call can be written without knowing the inputs.
std::string TorchCall(const OpSpec& op, const Args& args, const Lines& inputs);

}  // namespace tilefuzz::python
