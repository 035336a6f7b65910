// Runs the references of the shipped ops, in Python processes that start when one is first needed.
#pragma once

#include <functional>

#include "targets/worker/op_file.h"

namespace tilefuzz {

// Adds the shipped ops to the list of ops, unless that was done before.
absl::Status LoadShippedOps();

// Says which Python runs their references, unless one has been run already.
void SetPythonOfShippedOps(std::function<OpFileOptions()> options);

}  // namespace tilefuzz
