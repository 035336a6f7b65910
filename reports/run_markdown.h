// A run as Markdown, for a CI job's summary.
#pragma once

#include <string>

#include "reports/run_report.h"

namespace tilefuzz {

// Under the 1 MiB that GitHub takes, however much the run found.
std::string MarkdownReport(const RunReport& run);

}  // namespace tilefuzz
