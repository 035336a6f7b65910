// tilefuzz setup-ttnn
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "cli/commands.h"
#include "targets/worker_package.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> SetUpTtnn(const Options& options) {
  ASSIGN_OR_RETURN(const std::filesystem::path package, UnpackPythonPackage());
  const std::string script = package / "tilefuzz/ttnn/setup.py";
  const int status = std::system(
      Cat("exec python3 ", ShellQuote(script), options.newest ? " --newest" : "").c_str());
  std::error_code ignored;
  std::filesystem::remove_all(package, ignored);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) return ExitStatus::kInterrupted;
  if (status != 0) return absl::UnavailableError("TTNN was not set up");
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
