// The program's exit statuses, and the error messages that go with them.
#pragma once

#include <string>
#include <vector>

#include "core/cut_off.h"
#include "core/status.h"

namespace tilefuzz::cli {

enum class ExitStatus : uint8_t {
  kClean = 0,
  kFinding = 1,     // Or a case that missed its expectation.
  kBadInput = 2,    // Bad usage, or a bad file.
  kNotChecked = 3,  // The target could not be started or kept alive, or nothing was checked.
  kInterrupted = 130,
};

ExitStatus MoreSerious(ExitStatus a, ExitStatus b);
inline ExitStatus UnlessInterrupted(ExitStatus status) {
  return Interrupted() ? ExitStatus::kInterrupted : status;
}

// These print to stderr, and return the exit status that applies.
ExitStatus PrintError(const absl::Status& error);
ExitStatus PrintInconclusive(const std::vector<std::string>& reasons);

}  // namespace tilefuzz::cli
