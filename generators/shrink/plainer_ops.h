// The last call of a case, put to plainer ops. A bug in an upload, or in a program that many ops
// share, then always ends on the same op.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/case/case.h"
#include "ops/spec/call.h"

namespace tilefuzz {

// Lower is plainer: the order of `list ops`, but in each family those that need a list come last.
int64_t RankOf(const OpSpec& op);
// A cast to the dtype that a tensor has is a roundabout way to do something else, and comes last.
int64_t RankOf(const TracedStep& step);

// Calls of those `ops` that are plainer than the last step's, the plainest first: on the same
// inputs, on one of them, or on a tensor like the output. They have yet to be repaired.
std::vector<Case> CallsOfPlainerOps(const Case& c, std::span<const std::string_view> ops);

// The only step's own op on one or two elements, with its arguments drawn afresh. No series of
// small changes leads from one reshape, or one window, to every other.
std::vector<Case> CallsOnTinyTensors(const Case& c);

}  // namespace tilefuzz
