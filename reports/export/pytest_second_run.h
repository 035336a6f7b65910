// The part of an exported test that runs the case again with one thing changed, as the property
// that broke does.
#pragma once

#include "reports/export/found_notes.h"
#include "reports/export/pytest_calls.h"

namespace tilefuzz::python {

Lines FillFreeMemory(const Case& c);

// `c` has only the steps whose outputs `scope` holds. The property is checked by a rerun.
absl::StatusOr<Lines> SecondRun(const Case& c, const Found& found, const CallSettings& settings,
                                Scope& scope);

}  // namespace tilefuzz::python
