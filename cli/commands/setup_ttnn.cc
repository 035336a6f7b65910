// tilefuzz setup-ttnn
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "cli/commands/commands.h"
#include "targets/worker/package.h"
#include "targets/worker/ttnn_releases.h"

namespace tilefuzz::cli {
namespace {

constexpr int kBadUsage = 2;  // The script's exit status for a bad flag value.

std::string ScriptFlags(const Options& options) {
  std::string flags;
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) flags += Cat(" ", flag, "=", ShellQuote(value));
  };
  add("--release", options.release);
  add("--python", options.python);
  add("--torch-index", options.torch_index);
  add("--sfpi", options.sfpi);
  for (const std::string& library : options.simulators) add("--ttsim", library);
  add("--mirror", options.mirror);
  return Cat(flags, options.newest ? " --newest" : "",
             options.no_simulator ? " --no-simulator" : "");
}

}  // namespace

absl::StatusOr<ExitStatus> SetUpTtnn(const Options& options) {
  if (!options.release.empty()) {
    RETURN_IF_ERROR(Within("--release", CheckTtnnRelease(options.release)));
  }
  ASSIGN_OR_RETURN(const std::filesystem::path package, UnpackPythonPackage());
  const std::string script = package / "set_up_ttnn.py";
  const int status =
      std::system(Cat("exec python3 ", ShellQuote(script), ScriptFlags(options)).c_str());
  std::error_code ignored;
  std::filesystem::remove_all(package, ignored);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) return ExitStatus::kInterrupted;
  if (WIFEXITED(status) && WEXITSTATUS(status) == kBadUsage) return ExitStatus::kBadInput;
  if (status != 0) return absl::UnavailableError("TTNN was not set up");
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
