// A failure's verdict as a run's state keeps it: all that is needed to report and group it.
#pragma once

#include "core/json.h"
#include "properties/verdict.h"

namespace tilefuzz {

// `verdict` is a failure.
Json FailedVerdictToJson(const Verdict& verdict);
Verdict ReadFailedVerdict(const Field& field);

}  // namespace tilefuzz
