// Guesses at the branches that a rule lacks. A mistake that is made about the width, or about one
// tensor, is often made about the height, or another tensor, too.
#pragma once

#include <span>
#include <vector>

#include "triage/explain/rule.h"

namespace tilefuzz {

// Each branch with h and w swapped, with its first two inputs swapped, and with its first input and
// its output swapped. None is a branch of the rule already.
std::vector<Conjunction> MirrorsOf(const Rule& rule, std::span<const Term> terms);

}  // namespace tilefuzz
