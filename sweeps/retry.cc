#include "sweeps/retry.h"

#include <algorithm>

#include "core/count.h"
#include "triage/budgets.h"

namespace tilefuzz {

Recurrence RecurrenceOf(const RunState& run, const Finding& finding) {
  const Confirmation& confirmation = finding.confirmation;
  if (confirmation.reproduces <= Reproduces::kAfterEarlierCases)
    return {.earlier = confirmation.earlier};
  int64_t calls = 0;
  for (const SuiteState& suite : run.suites) {
    for (const std::string& op : finding.ops()) AddTo(calls, suite.tally.evidence.Of(op).calls);
  }
  // A failure that began late may need as many calls before it again.
  constexpr int64_t kMostThatMatter = 1 << 20;
  const int64_t failures = std::clamp<int64_t>(finding.count, 1, kMostThatMatter);
  const int64_t until_first = std::min(finding.first_case + 1, kMostThatMatter);
  return {failures, std::max({calls, failures * until_first, failures + 1})};
}

// By Laplace's rule of succession, which allows for how little a few tries say of the rate.
int64_t PassesNeeded(const Recurrence& recurrence, int64_t most) {
  constexpr double kChanceTaken = 0.002;
  const auto passed = static_cast<double>(recurrence.tries - recurrence.failures);
  const auto tries = static_cast<double>(recurrence.tries);
  int64_t passes = 0;
  for (double chance = 1; chance > kChanceTaken && passes <= most; ++passes) {
    chance *=
        (passed + 1 + static_cast<double>(passes)) / (tries + 2 + static_cast<double>(passes));
  }
  return passes;
}

Retried Retry(const Case& c, const Recurrence& recurrence, const TriageContext& context) {
  const TargetInfo& target = context.target.info();
  const int64_t most = BudgetsFor(target).retries;
  // A target in our own process gives the same result every time.
  const int64_t needed = target.isolated ? PassesNeeded(recurrence, most) : 1;
  for (int64_t tries = 1;; ++tries) {
    if (!recurrence.earlier.empty()) context.target.Restart();
    for (const Case& before : recurrence.earlier) Check(before, context.target, context.options);
    Verdict verdict = Check(c, context.target, context.options);
    const bool held = !verdict.failed() && verdict.outcome != Outcome::kError;
    if (!held || tries == needed || needed > most || context.stop()) {
      return {std::move(verdict), held && tries == needed};
    }
  }
}

}  // namespace tilefuzz
