// What the page shows of a network's calls.
#pragma once

#include "reports/run_report.h"

namespace tilefuzz {

// False unless the run drew around calls.
Json CallsViewOf(const RunReport& run);

}  // namespace tilefuzz
