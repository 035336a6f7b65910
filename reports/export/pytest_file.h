// A case as a pytest file that needs only torch and ttnn. docs/triage.md tells what it checks.
#pragma once

#include <string>

#include "core/case/case.h"
#include "reports/export/found_notes.h"

namespace tilefuzz {

// The case is within the limits of CheckLimits. `passing` gets a second test: it is the case with
// `found.workaround`.
absl::StatusOr<std::string> PytestFile(const Case& c, const Found& found, const Chip& chip,
                                       const Case* passing = nullptr);

}  // namespace tilefuzz
