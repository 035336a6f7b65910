// A target whose kernels are the described ops' own references, run in float32 and rounded to the
// output's dtype. It is right by construction, so whatever fails on it is the description's fault.
#pragma once

#include <memory>

#include "targets/target.h"

namespace tilefuzz {

std::unique_ptr<Target> MakeReferenceTarget();

}  // namespace tilefuzz
