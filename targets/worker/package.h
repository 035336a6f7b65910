// The Python package, which the binary carries so that a worker needs nothing installed but NumPy.
#pragma once

#include <filesystem>

#include "core/status.h"

namespace tilefuzz {

// Writes run_worker.py and the package into a new temporary folder, and returns it.
absl::StatusOr<std::filesystem::path> UnpackPythonPackage();

}  // namespace tilefuzz
