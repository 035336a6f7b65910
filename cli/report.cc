// tilefuzz report
#include "cli/commands.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Report(const Options&) { return Invalid("not built yet"); }

}  // namespace tilefuzz::cli
