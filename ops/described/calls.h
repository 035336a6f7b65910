// What an op's description says of one call: its variables, whether it is valid, its outputs, and
// the nearest calls that are valid or simpler.
#pragma once

#include <vector>

#include "ops/described/op.h"

namespace tilefuzz::described {

// As far as the call tells them. It may be invalid.
Assignment VariablesOf(const Op& op, const Call& call);

// These are the hooks of OpSpec.
absl::StatusOr<Output> InferCall(const Op& op, const Call& call);
void RepairCall(const Op& op, Call& call);
std::vector<Call> SimplerCalls(const Op& op, const Call& call);
Shape DrawFirstShape(const Op& op, Draw& draw, int64_t budget);
bool DrawRestOfCall(const Op& op, Draw& draw, Call& call, int64_t budget);

}  // namespace tilefuzz::described
