// A run as JUnit XML. Only what fails the run fails a test case: a known issue is a skipped one.
#pragma once

#include <string>

#include "reports/run_report.h"

namespace tilefuzz {

std::string JUnitReport(const RunReport& run);

}  // namespace tilefuzz
