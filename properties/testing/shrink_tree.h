// Cases as RapidCheck sees them, for the property gate. They shrink by the same passes as in a run.
#pragma once

#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>
#include <rapidcheck/Shrinkable.h>

#include <ostream>

#include "generators/generator.h"

namespace tilefuzz {

// Its children are the simpler cases of each pass, which are made only when they are reached.
rc::Shrinkable<Case> ShrinkTree(Case c, const Chip& chip);

// `generator` must outlive it. Unlike rc::gen::exec, it may be used from several threads.
rc::Gen<Case> CaseGen(const Generator& generator);

// How RapidCheck prints a counterexample: readably, and then as JSON that `replay` takes.
std::ostream& operator<<(std::ostream& out, const Case& c);

}  // namespace tilefuzz
