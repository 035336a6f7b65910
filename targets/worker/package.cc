#include "targets/worker/package.h"

#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "core/file.h"
#include "targets/worker/descriptor.h"

namespace tilefuzz {
namespace {

using namespace std::string_view_literals;

constexpr char kWatchdog[] =
#include "ttsim_watchdog.inc"
    ;
constexpr char kStandIn[] =
#include "stand_in_compiler.inc"
    ;

constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "python_package.inc"
    {"tilefuzz/ttnn/cardless/ttsim_watchdog.so", {kWatchdog, sizeof(kWatchdog) - 1}},
    {"tilefuzz/ttnn/cardless/stand_in_compiler.so", {kStandIn, sizeof(kStandIn) - 1}},
};

}  // namespace

absl::StatusOr<std::filesystem::path> UnpackPythonPackage() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "tilefuzz-XXXXXX";
  if (error || mkdtemp(name.data()) == nullptr) {
    return SystemError("cannot make a folder in TMPDIR", error ? error.value() : errno);
  }
  const std::filesystem::path folder = std::filesystem::absolute(name);
  for (const auto& [path, contents] : kFiles) {
    if (const absl::Status status = WriteFile(folder / path, contents); !status.ok()) {
      std::filesystem::remove_all(folder, error);
      return absl::UnavailableError(status.message());
    }
  }
  return folder;
}

// The wheel's `tilefuzz` command, tilefuzz/program.py, sets these two variables.
std::string OwnPython() {
  const char* const python = std::getenv("TILEFUZZ_OWN_PYTHON");
  return python == nullptr ? "python3" : python;
}

bool OwnPythonHas(std::string_view package) {
  const char* const packages = std::getenv("TILEFUZZ_OWN_PACKAGES");
  return packages != nullptr && std::string_view(packages).find(package) != std::string_view::npos;
}

absl::StatusOr<int> RunScript(std::string_view name, const std::vector<std::string>& arguments) {
  ASSIGN_OR_RETURN(const std::filesystem::path package, UnpackPythonPackage());
  std::string command =
      Cat("exec ", ShellQuote(OwnPython()), " ", ShellQuote((package / name).string()));
  for (const std::string& word : arguments) command += " " + ShellQuote(word);
  const int status = std::system(command.c_str());
  std::error_code ignored;
  std::filesystem::remove_all(package, ignored);
  return status;
}

}  // namespace tilefuzz
