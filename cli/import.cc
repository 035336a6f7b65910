// tilefuzz import
#include "cli/commands.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Import(const Options&) { return Invalid("not built yet"); }

}  // namespace tilefuzz::cli
