// tilefuzz known
#include "cli/commands.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> AddToKnown(const Options&) { return Invalid("not built yet"); }

}  // namespace tilefuzz::cli
