// Measures `explain`: with one fault switched on, how well does its rule predict other runs?
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sweeps/score/score.h"
#include "triage/explanation.h"

namespace tilefuzz {

struct RuleScore {
  std::string fault;
  // Absent if no case of one step showed the fault.
  std::optional<Explanation> explanation;
  double seconds = 0;  // Of processor time, to explain.
  // Of the cases that `run --where RULE` draws.
  int64_t drawn = 0;
  int64_t drawn_failed = 0;
  // Of the failures in `run --op OP`, at the step that failed.
  int64_t failures = 0;
  int64_t failures_covered = 0;

  bool is_precise() const { return drawn > 0 && 100 * drawn_failed >= 90 * drawn; }
  bool is_complete() const { return failures > 0 && 100 * failures_covered >= 90 * failures; }
};

// Explains `c`, or with none the first failure that a search finds. The search and the two runs
// that test the rule have a seed each, from `seed` on.
RuleScore ScoreRule(const std::string& fault, std::optional<Case> c, uint64_t seed,
                    const TrialSettings& settings);

}  // namespace tilefuzz
