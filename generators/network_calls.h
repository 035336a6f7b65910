// Prepares saved cases for --around: the distinct calls of a network, and each at its other sizes.
#pragma once

#include <string>
#include <vector>

#include "core/case/case.h"
#include "core/status.h"

namespace tilefuzz {

// Takes a recorded call without its chain, and only once. `sizes` are those of --vary, each as
// NAME=SIZE. A call at another size has a CallNote that names the call.
absl::StatusOr<std::vector<Case>> NetworkCalls(std::vector<Case> saved,
                                               const std::vector<std::string>& sizes);

}  // namespace tilefuzz
