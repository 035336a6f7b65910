// Finds by experiment what a failure depends on, and its rule. docs/triage.md tells how.
#pragma once

#include <span>

#include "generators/generator.h"
#include "triage/budgets.h"
#include "triage/context.h"
#include "triage/explanation.h"

namespace tilefuzz {

struct ExplainSettings {
  // For fresh cases: the chip, the sizes and what the target can use. `ops` and `where` are
  // ignored.
  GeneratorSettings drawing;
  int budget = 0;
  // More cases that are known to fail in the same way. The rule is fitted to them too.
  std::span<const Failure> also_failing;
  // The case before it was shrunk, if the nearest pass is to be near that.
  const Failure* original = nullptr;
};

// `shrunk` has been through Shrink.
Explanation Explain(const Failure& shrunk, const TriageContext& context,
                    const ExplainSettings& settings);

// For a case as a user brings it. It is shrunk first, with at most `budget` more cases, and keeps
// its op.
std::pair<Failure, Explanation> ShrinkAndExplain(const Failure& failure,
                                                 const TriageContext& context,
                                                 const GeneratorSettings& drawing, int budget);

}  // namespace tilefuzz
