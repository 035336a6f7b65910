// A case as a bug report in Markdown, ready to be pasted into an issue.
#pragma once

#include <string>

#include "core/case/case.h"
#include "reports/export/found_notes.h"

namespace tilefuzz {

// The case is within the limits of CheckLimits.
absl::StatusOr<std::string> BugReport(const Case& c, const Found& found, const Chip& chip);

}  // namespace tilefuzz
