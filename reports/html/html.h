// A run as one HTML page, which has no script and loads nothing.
#pragma once

#include <string>

#include "reports/run_report.h"

namespace tilefuzz {

std::string HtmlReport(const RunReport& run);

}  // namespace tilefuzz
