// Inputs that broadcast against each other: expanding, drawing and shrinking them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/op_spec.h"

namespace tilefuzz::binary {

// The values of a tensor of `shape`, repeated to fill `broadcast`, which is not empty.
std::vector<double> Expand(std::span<const double> values, const Shape& shape,
                           const Shape& broadcast);

// Often has dims of 1, along which the later inputs can be the larger ones.
Shape DrawFirstOperand(Draw& draw, int64_t budget);

// Adds an input that broadcasts against those so far. Each of its dims is 1, full or absent.
void AddBroadcastInput(Draw& draw, Call& call, int64_t budget);

void RepairBroadcast(Call& call);
std::vector<Call> SimplifyBroadcast(const Call& call);

}  // namespace tilefuzz::binary
