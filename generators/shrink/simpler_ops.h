// The shrink passes that replace the last call of a case. A bug in an upload, or in a program that
// many ops share, then always ends on the same op.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "generators/edits/edit.h"

namespace tilefuzz {

// Lower is simpler: the order of `list ops`, but in each family those that need a list come last.
int64_t OpComplexity(const OpSpec& op);
// A cast to the dtype that a tensor already has counts as the most complex op.
int64_t OpComplexity(const TracedStep& step);

// Calls of those `ops` that are simpler than the last step's, the simplest first: on the same
// inputs, on one of them, or on a tensor like the output.
std::vector<Edit> CallsOfSimplerOps(const Case& c, std::span<const std::string_view> ops);

// The only step's own op on one or two elements, with its arguments drawn afresh. Small changes
// cannot lead from one reshape, or one window, to every other.
std::vector<Edit> CallsOnTinyTensors(const Case& c);

}  // namespace tilefuzz
