// A run as Markdown, for a CI job's summary.
#pragma once

#include <string>

#include "reports/run_report.h"

namespace tilefuzz {

// Stays under GitHub's limit of 1 MiB, however much the run found.
std::string MarkdownReport(const RunReport& run);

}  // namespace tilefuzz
