#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/main/command_line.h"
#include "cli/settings.h"

#ifdef TILEFUZZ_MIMALLOC
#include <mimalloc.h>
#endif

namespace tilefuzz::cli {
namespace {

ExitStatus Main(int argc, const char* const* argv) {
#ifdef TILEFUZZ_MIMALLOC
  // Faulting in a large tensor 4 KiB at a time costs twice as much as checking it.
  mi_option_enable(mi_option_large_os_pages);
#endif
  // A command that has results to save replaces this handler.
  std::signal(SIGINT, [](int) { std::_Exit(static_cast<int>(ExitStatus::kInterrupted)); });
  std::variant<Options, ExitStatus> parsed = ParseCommandLine(argc, argv);
  Options* options = std::get_if<Options>(&parsed);
  if (options == nullptr) return std::get<ExitStatus>(parsed);
  if (const absl::Status read = ReadProjectFile(*options); !read.ok()) return PrintError(read);
  // Whatever else is read may name their ops.
  if (const absl::Status loaded = LoadOpFiles(SuiteFromFlags(*options).target).status();
      !loaded.ok())
    return PrintError(loaded);
  const absl::StatusOr<ExitStatus> status = options->command(*options);
  if (!std::cout.flush()) return PrintError(Invalid("cannot write to stdout"));
  return UnlessInterrupted(status.ok() ? *status : PrintError(status.status()));
}

}  // namespace
}  // namespace tilefuzz::cli

int main(int argc, char** argv) { return static_cast<int>(tilefuzz::cli::Main(argc, argv)); }
