// Runs the references of the shipped ops, in Python processes that start when one is first needed.
#pragma once

#include <functional>

#include "targets/worker/op_file.h"

namespace tilefuzz {

// Says which Python runs their references, unless one has been run already.
void SetPythonOfShippedOps(std::function<OpFileOptions()> options);

}  // namespace tilefuzz
