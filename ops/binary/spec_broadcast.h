// Inputs that broadcast against each other: drawing and shrinking them.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/spec/op_spec.h"

namespace tilefuzz::binary {

// Often has dims of 1, along which the later inputs can be the larger ones.
Shape DrawFirstOperand(Draw& draw, int64_t budget);

// Adds an input that broadcasts against those so far. Each of its dims is 1, full or absent.
void AddBroadcastInput(Draw& draw, Call& call, int64_t budget);

void RepairBroadcast(Call& call);
std::vector<Call> SimplifyBroadcast(const Call& call);

}  // namespace tilefuzz::binary
