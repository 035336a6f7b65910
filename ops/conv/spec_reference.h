// What a conv must give: for each tap of the window, the pixels under it times the tap's weights.
#pragma once

#include "ops/spec/reference.h"

namespace tilefuzz::conv {

// `axes` is 1 for conv1d and 2 for conv2d.
void Reference(int axes, const ReferenceInputs& in, Expected& expected);

}  // namespace tilefuzz::conv
