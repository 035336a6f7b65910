// tilefuzz explain
#include "cli/commands.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Explain(const Options&) { return Invalid("not built yet"); }

}  // namespace tilefuzz::cli
