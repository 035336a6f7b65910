// How each op is spelled in TTNN and in torch. The calls are those of the adapter in
// targets/python/tilefuzz/ttnn/, and a test there compares the two.
#pragma once

#include <string>

#include "ops/spec/call.h"
#include "reports/export/python_syntax.h"

namespace tilefuzz::pytest {

// `inputs` are expressions, and empty where skipped. `memory_config` is empty unless the step asks
// for one on the device. An error says why TTNN cannot be asked for this call.
absl::StatusOr<std::string> TtnnCall(const TracedStep& step, const Lines& inputs,
                                     const std::string& memory_config);

struct Reference {
  // The result of a valid call on float64 and int64 inputs, before it is rounded to the output's
  // dtype.
  std::string code;
  // The op has several right results, so the code is a statement that checks `actual`.
  bool is_assertion = false;
};

Reference TorchReference(const TracedStep& step, const Lines& inputs, const std::string& actual);

}  // namespace tilefuzz::pytest
