// A stable id for a case, computed from its contents.
#pragma once

#include <string>

#include "core/case/case.h"

namespace tilefuzz {

// Twelve hex digits, which do not depend on the case's name, source, expectation or notes. Files of
// known issues hold them, so they must be the same in every release.
std::string CaseId(const Case& c);

}  // namespace tilefuzz
