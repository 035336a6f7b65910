// The reports that every run leaves in its folder.
#pragma once

#include "reports/run_report.h"

namespace tilefuzz {

// report.html, junit.xml and report.md.
absl::Status WriteRunReports(const RunReport& run);

}  // namespace tilefuzz
