// Reads the descriptions in a Python file, and runs their references. That is done in processes of
// its own, so that neither a target nor a reference can damage the other.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "core/status.h"

namespace tilefuzz {

struct OpFileOptions {
  std::string path;  // Empty for the shipped ops.
  std::string python;
  std::chrono::milliseconds timeout;  // For one run of a reference.
};

// Adds the file's ops and configs to the list of ops, unless that was done before. Returns the
// names of the ops that it describes or gives a config. A bad description is InvalidArgument, with
// its file and line.
absl::StatusOr<std::vector<std::string>> LoadOpFile(const OpFileOptions& options);

}  // namespace tilefuzz
