#include "targets/worker_package.h"

#include <cstdlib>
#include <string>
#include <string_view>

#include "core/file.h"
#include "targets/worker_descriptor.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kPaths[] = {
#include "python_paths.inc"
};
constexpr std::string_view kContents[] = {
#include "python_contents.inc"
};
static_assert(std::size(kPaths) == std::size(kContents));

}  // namespace

absl::StatusOr<std::filesystem::path> UnpackPythonPackage() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "tilefuzz-XXXXXX";
  if (error || mkdtemp(name.data()) == nullptr) {
    return SystemError("cannot make a folder in TMPDIR", error ? error.value() : errno);
  }
  const std::filesystem::path folder = std::filesystem::absolute(name);
  for (size_t i = 0; i < std::size(kPaths); ++i) {
    if (const absl::Status status = WriteFile(folder / kPaths[i], kContents[i]); !status.ok()) {
      std::filesystem::remove_all(folder, error);
      return absl::UnavailableError(status.message());
    }
  }
  return folder;
}

}  // namespace tilefuzz
