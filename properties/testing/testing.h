// Lets a test state a case in a line or two of JSON, and run it on the model.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "properties/verdict.h"

namespace tilefuzz {

// From the members of "tensors" and the items of "steps", without their braces and brackets:
//   CaseOf(R"("x": {"shape": [2, 3]})", R"({"op": "relu", "inputs": ["x"], "output": "y"})")
// Throws if that is a bad file.
Case CaseOf(std::string_view tensors, std::string_view steps);

Verdict CheckOnModel(const Case& c, const std::vector<std::string>& faults = {});

// The last step's output. Throws unless the case passes, so the reference agrees with it.
HostTensor OutputOnModel(const Case& c);

}  // namespace tilefuzz
