// tilefuzz export
#include "cli/commands.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Export(const Options&) { return Invalid("not built yet"); }

}  // namespace tilefuzz::cli
