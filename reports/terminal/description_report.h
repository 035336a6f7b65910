// What `check-op` prints.
#pragma once

#include <string>

#include "core/json.h"
#include "sweeps/score/check_op.h"

namespace tilefuzz {

std::string ToString(const DescriptionReport& report);
Json ToJson(const DescriptionReport& report);

}  // namespace tilefuzz
