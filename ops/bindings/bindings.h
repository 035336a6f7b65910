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
// for one on the device. An error says why TTNN cannot be asked for this call.
absl::StatusOr<std::string> TtnnCall(const OpSpec& op, const Call& call, const Lines& inputs,
                                     const std::string& memory_config);

struct Reference {
  // The result of a valid call on float64 and int64 inputs, before it is rounded to the output's
  // dtype.
  std::string code;
  // The op has several right results, so the code is a statement that checks `actual`.
  bool is_assertion = false;
};

Reference TorchReference(const TracedStep& step, const Lines& inputs, const std::string& actual);

}  // namespace tilefuzz::python
