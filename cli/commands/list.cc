// tilefuzz list
#include <iostream>

#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "reports/terminal/listing.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> List(const Options& options) {
  std::unique_ptr<TargetPool> pool;
  if (options.names_target() && options.topic == "ops") {
    ASSIGN_OR_RETURN(pool, StartTarget(options, 1));
  }
  ASSIGN_OR_RETURN(
      const std::string text,
      Listing(options.topic, options.json, pool ? &pool->info() : nullptr, options.project));
  std::cout << text;
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
