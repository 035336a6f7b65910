#include "targets/worker/ttnn_releases.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/ascii.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kFolderPrefix = "ttnn-";

// As in the Python package's ttnn/installation.py.
std::filesystem::path CacheFolder() {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  const std::filesystem::path folder =
      cache != nullptr && *cache != 0 ? cache : Cat(home == nullptr ? "" : home, "/.cache");
  return folder / "tilefuzz";
}

}  // namespace

std::string_view TestedTtnnRelease() { return TILEFUZZ_TESTED_TTNN; }

absl::Status CheckTtnnRelease(std::string_view release) {
  const auto belongs = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '+'; };
  if (!release.empty() && absl::ascii_isdigit(release[0]) &&
      std::ranges::all_of(release, belongs)) {
    return absl::OkStatus();
  }
  return Invalid('"', release, "\" is not the number of a release, such as ", TestedTtnnRelease());
}

std::optional<std::string> PythonOfTtnn(std::string_view release) {
  const std::filesystem::path python =
      CacheFolder() / Cat(kFolderPrefix, release) / "env/bin/python";
  std::error_code ignored;
  if (!std::filesystem::exists(python, ignored)) return std::nullopt;
  return python;
}

std::optional<std::string> PythonOfAnyTtnn() {
  std::optional<std::string> python = PythonOfTtnn(TestedTtnnRelease());
  if (python) return python;
  std::error_code ignored;
  for (const auto& folder : std::filesystem::directory_iterator(CacheFolder(), ignored)) {
    const std::string name = folder.path().filename();
    if (!name.starts_with(kFolderPrefix)) continue;
    python = std::max(python, PythonOfTtnn(name.substr(kFolderPrefix.size())));
  }
  return python;
}

}  // namespace tilefuzz
