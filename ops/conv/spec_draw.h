// Drawing, repairing and simplifying conv calls, as op_spec.h describes. `axes` is 1 for conv1d and
// 2 for conv2d.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/spec/op_spec.h"

namespace tilefuzz::conv {

Shape DrawImages(int axes, Draw& draw, int64_t budget);
bool DrawCall(int axes, Draw& draw, Call& call, int64_t budget);
void Repair(int axes, Call& call);
std::vector<Call> Simplify(int axes, const Call& call);

}  // namespace tilefuzz::conv
