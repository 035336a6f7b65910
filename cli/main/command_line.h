// The commands and their flags. docs/commands.md describes them.
#pragma once

#include <variant>

#include "cli/options.h"

namespace tilefuzz::cli {

// Returns an exit status if there is no command to run: the help or an error has been printed.
std::variant<Options, ExitStatus> ParseCommandLine(int argc, const char* const* argv);

}  // namespace tilefuzz::cli
