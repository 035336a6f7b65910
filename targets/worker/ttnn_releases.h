// The releases of TTNN that `tilefuzz setup-ttnn` has installed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/status.h"

namespace tilefuzz {

// The one that `setup-ttnn` installs, and the targets use, unless another is named.
std::string_view TestedTtnnRelease();

// It must be spelled like 0.81.1 or 0.82.0rc3. Whether it can work is for the worker to say.
absl::Status CheckTtnnRelease(std::string_view release);

// Absent if that release is not installed.
std::optional<std::string> PythonOfTtnn(std::string_view release);
// Those that are installed and older than this one, the newest first.
std::vector<std::string> EarlierTtnnReleases(std::string_view release);
// That of the tested release, or else of any other.
std::optional<std::string> PythonOfAnyTtnn();

}  // namespace tilefuzz
