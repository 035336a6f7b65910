// The values that html_page.mustache names, as raw text and numbers.
#pragma once

#include "core/json.h"
#include "reports/run_report.h"

namespace tilefuzz {

Json HtmlViewOf(const RunReport& run);

}  // namespace tilefuzz
