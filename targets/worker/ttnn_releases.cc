#include "targets/worker/ttnn_releases.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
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

std::vector<std::string> InstalledReleases() {
  std::vector<std::string> releases;
  std::error_code ignored;
  for (const auto& folder : std::filesystem::directory_iterator(CacheFolder(), ignored)) {
    const std::string name = folder.path().filename();
    if (name.starts_with(kFolderPrefix) && PythonOfTtnn(name.substr(kFolderPrefix.size())))
      releases.push_back(name.substr(kFolderPrefix.size()));
  }
  std::ranges::sort(releases, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) > 0;
  });
  return releases;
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

std::vector<std::string> EarlierTtnnReleases(std::string_view release) {
  std::vector<std::string> releases = InstalledReleases();
  std::erase_if(releases, [later = std::string(release)](const std::string& x) {
    return strverscmp(x.c_str(), later.c_str()) >= 0;
  });
  return releases;
}

std::optional<std::string> PythonOfAnyTtnn() {
  if (std::optional<std::string> python = PythonOfTtnn(TestedTtnnRelease())) return python;
  const std::vector<std::string> releases = InstalledReleases();
  return releases.empty() ? std::nullopt : PythonOfTtnn(releases[0]);
}

}  // namespace tilefuzz
