// tilefuzz setup-ttnn
#include <sys/wait.h>

#include <csignal>

#include "cli/commands/commands.h"
#include "targets/worker/package.h"
#include "targets/worker/ttnn_releases.h"

namespace tilefuzz::cli {
namespace {

constexpr int kBadUsage = 2;  // The script's exit status for a bad flag value.

std::vector<std::string> ScriptFlags(const Options& options) {
  std::vector<std::string> flags;
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) flags.push_back(Cat(flag, "=", value));
  };
  add("--release", options.release);
  add("--python", options.python);
  add("--torch-index", options.torch_index);
  add("--sfpi", options.sfpi);
  for (const std::string& library : options.simulators) add("--ttsim", library);
  add("--mirror", options.mirror);
  if (options.newest) flags.emplace_back("--newest");
  if (options.no_simulator) flags.emplace_back("--no-simulator");
  if (OwnPythonHas("ttnn")) flags.emplace_back("--beside-own-ttnn");
  return flags;
}

}  // namespace

absl::StatusOr<ExitStatus> SetUpTtnn(const Options& options) {
  if (!options.release.empty()) {
    RETURN_IF_ERROR(Within("--release", CheckTtnnRelease(options.release)));
  }
  ASSIGN_OR_RETURN(const int status, RunScript("set_up_ttnn.py", ScriptFlags(options)));
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) return ExitStatus::kInterrupted;
  if (WIFEXITED(status) && WEXITSTATUS(status) == kBadUsage) return ExitStatus::kBadInput;
  if (status != 0) return absl::UnavailableError("TTNN was not set up");
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
