#include "triage/shrink/confirm.h"

#include <span>

namespace tilefuzz {
namespace {

class Trial {
 public:
  Trial(const Failure& failure, const TriageContext& context)
      : failure_(failure), context_(context), options_(context.options) {
    options_.try_from_dram = false;
  }

  bool FailsAfter(std::span<const Case> earlier) {
    context_.target.Restart();
    for (const Case& c : earlier) Check(c, context_.target, options_);
    const Verdict verdict = Check(failure_.c, context_.target, options_);
    target_lost_ |= verdict.target_lost;
    return Signature(verdict) == Signature(failure_.verdict);
  }

  bool target_lost() const { return target_lost_; }

  // Drops ever smaller runs of cases, for as long as the failure stays.
  void Minimise(std::vector<Case>& earlier, int trials) {
    for (int64_t run = std::ssize(earlier) / 2; run > 0; run /= 2) {
      for (int64_t first = 0; first + run <= std::ssize(earlier) && run < std::ssize(earlier) &&
                              trials-- > 0 && !context_.stop();) {
        std::vector<Case> fewer = earlier;
        fewer.erase(fewer.begin() + first, fewer.begin() + first + run);
        if (FailsAfter(fewer)) {
          earlier = std::move(fewer);
        } else {
          first += run;
        }
      }
    }
  }

 private:
  const Failure& failure_;
  const TriageContext& context_;
  CheckOptions options_;
  bool target_lost_ = false;
};

}  // namespace

Confirmation Confirm(const Failure& failure, std::vector<Case> earlier,
                     const TriageContext& context) {
  const Budgets budgets = BudgetsFor(context.target.info(), failure.verdict);
  const int tries = budgets.confirm_tries;
  Trial trial(failure, context);
  int failures = 0;
  for (int i = 0; i < tries; ++i) failures += trial.FailsAfter({}) ? 1 : 0;
  // A flaky failure may come back once by chance, so the earlier cases must bring it back each
  // time.
  constexpr int kTriesAfterEarlier = 3;
  bool needs_earlier = failures == 0 && !earlier.empty();
  for (int i = 0; i < kTriesAfterEarlier && needs_earlier; ++i)
    needs_earlier = trial.FailsAfter(earlier);
  if (trial.target_lost()) return {Reproduces::kNotTried};
  if (!needs_earlier) return {failures == tries ? Reproduces::kAlways : Reproduces::kFlaky};
  trial.Minimise(earlier, budgets.earlier_cases);
  return {Reproduces::kAfterEarlierCases, std::move(earlier)};
}

}  // namespace tilefuzz
