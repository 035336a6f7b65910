// tilefuzz list
#include <iostream>

#include "cli/commands/commands.h"
#include "reports/terminal/listing.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> List(const Options& options) {
  ASSIGN_OR_RETURN(const std::string text, Listing(options.topic, options.json));
  std::cout << text;
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
