// tilefuzz merge
#include "cli/commands.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Merge(const Options&) { return Invalid("not built yet"); }

}  // namespace tilefuzz::cli
