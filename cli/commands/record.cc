// tilefuzz record
#include <sys/wait.h>

#include <filesystem>

#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "core/file.h"
#include "targets/worker/package.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Record(const Options& options) {
  if (!HasExtension(options.output, ".jsonl"))
    return Invalid("-o: ", options.output, " must end in .jsonl, since it holds many cases");
  if (!options.target.empty() && options.target != "ttnn" && options.target != "ttnn-dry" &&
      options.target != "ttnn-sim")
    return Invalid("--target: \"", options.target, "\" is not one of ttnn, ttnn-dry, ttnn-sim");
  RETURN_IF_ERROR(CheckOutput(options.output, OutputKind::kRecording, options));
  std::vector<std::string> words = {"--program",
                                    std::filesystem::read_symlink("/proc/self/exe"),
                                    "--out=" + options.output,
                                    "--target=" + options.target,
                                    "--chip=" + options.chip,
                                    "--"};
  words.insert(words.end(), options.paths.begin(), options.paths.end());
  ASSIGN_OR_RETURN(const int status, RunScript("record.py", words));
  // As a shell gives it, so that a crash can be told from a failure.
  constexpr int kFirstSignalStatus = 128;
  return static_cast<ExitStatus>(WIFSIGNALED(status) ? kFirstSignalStatus + WTERMSIG(status)
                                                     : WEXITSTATUS(status));
}

}  // namespace tilefuzz::cli
