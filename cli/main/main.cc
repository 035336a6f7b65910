#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/main/command_line.h"
#include "cli/settings.h"
#include "core/cut_off.h"

namespace tilefuzz::cli {
namespace {

ExitStatus Main(int argc, const char* const* argv) {
  // Until a command has results to save, and catches interrupts itself.
  std::signal(SIGINT, [](int) { std::_Exit(static_cast<int>(ExitStatus::kInterrupted)); });
  const std::variant<Options, ExitStatus> parsed = ParseCommandLine(argc, argv);
  const Options* options = std::get_if<Options>(&parsed);
  if (options == nullptr) return std::get<ExitStatus>(parsed);
  const absl::StatusOr<ExitStatus> status = options->command(*options);
  if (!std::cout.flush()) return Complain(Invalid("cannot write to stdout"));
  const ExitStatus ended = status.ok() ? *status : Complain(status.status());
  return Interrupted() ? ExitStatus::kInterrupted : ended;
}

}  // namespace
}  // namespace tilefuzz::cli

int main(int argc, char** argv) { return static_cast<int>(tilefuzz::cli::Main(argc, argv)); }
