// From a shrunk failure to its root: the simplest case, of any op, that shows the same bug. Unlike
// shrinking this may change the signature, so each move must show that the bug is still the same.
#pragma once

#include <span>
#include <string>

#include "triage/context.h"
#include "triage/same_bug.h"

namespace tilefuzz {

// `shrunk` has been through Shrink, and is its own root if nothing simpler is found. It moves only
// to `ops`, which the target has; if empty, to any of the target's. Like shrinking, this is a pure
// function of the case.
Failure Root(Failure shrunk, const TriageContext& context, std::span<const std::string> ops);

// What is saved with a root, so that it can be compared with others when no target is at hand.
Effects EffectsOnRoot(const Failure& root, const TriageContext& context);

}  // namespace tilefuzz
