// Removes a dim from a call, for any op.
#pragma once

#include "ops/spec/op_spec.h"

namespace tilefuzz {

// From the first input, from the inputs aligned with it, and from the arguments.
Call WithoutAxis(Call call, const OpSpec& op, int axis);

}  // namespace tilefuzz
