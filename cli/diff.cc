// tilefuzz diff
#include "cli/commands.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Diff(const Options&) { return Invalid("not built yet"); }

}  // namespace tilefuzz::cli
