// Judges an output of indices by the elements that they select, so that any order of ties passes.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ops/described/op.h"
#include "ops/spec/reference.h"

namespace tilefuzz::described {

using FindWrong = std::function<std::vector<int64_t>(std::span<const double> actual)>;

// For Expected::find_wrong. `right` are the reference's outputs. It fails if they do not pass
// themselves, or do not select what the error model says.
absl::StatusOr<FindWrong> IndexCheck(const Op& op, size_t output, const ReferenceInputs& in,
                                     const OutputValues& right);

// The dim of the indexed input that the output's indices count along: the one with an axis, or else
// the first that the output lacks, or else the last.
int IndexedAxis(const Op& op, size_t output, const Call& call);

}  // namespace tilefuzz::described
