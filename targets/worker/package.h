// The Python package, which the binary carries so that a worker needs nothing installed but NumPy.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/status.h"

namespace tilefuzz {

// Writes run_worker.py and the package into a new temporary folder, and returns it.
absl::StatusOr<std::filesystem::path> UnpackPythonPackage();

// The Python into which pip installed tilefuzz, or else python3.
std::string OwnPython();
// Whether pip installed tilefuzz beside that package: "ttnn" or "torch".
bool OwnPythonHas(std::string_view package);

// Runs a script of the package in that Python, and returns its status as `wait` gives it.
absl::StatusOr<int> RunScript(std::string_view name, const std::vector<std::string>& arguments);

}  // namespace tilefuzz
