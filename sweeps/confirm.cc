#include "sweeps/confirm.h"

#include <span>

namespace tilefuzz {
namespace {

class Trial {
 public:
  Trial(const Failure& failure, Target& target, CheckOptions options)
      : failure_(failure), target_(target), options_(std::move(options)) {
    options_.try_from_dram = false;
  }

  bool FailsAfter(std::span<const Case> earlier) {
    target_.Restart();
    for (const Case& c : earlier) Check(c, target_, options_);
    return Signature(Check(failure_.c, target_, options_)) == Signature(failure_.verdict);
  }

  // Drops ever smaller runs of cases, for as long as the failure stays.
  void Minimise(std::vector<Case>& earlier, int trials) {
    for (int64_t run = std::ssize(earlier) / 2; run > 0; run /= 2) {
      for (int64_t first = 0;
           first + run <= std::ssize(earlier) && run < std::ssize(earlier) && trials-- > 0;) {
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
  Target& target_;
  CheckOptions options_;
};

}  // namespace

Confirmation Confirm(const Failure& failure, std::vector<Case> earlier, Target& target,
                     const CheckOptions& options) {
  // Each try at a hang takes the whole timeout.
  const bool is_dear = target.info().slow || failure.verdict.property == Property::kTerminates;
  const int tries = is_dear ? 1 : 3;
  Trial trial(failure, target, options);
  int failures = 0;
  for (int i = 0; i < tries; ++i) failures += trial.FailsAfter({}) ? 1 : 0;
  if (failures > 0) return {failures == tries ? Reproduces::kAlways : Reproduces::kFlaky};
  if (earlier.empty() || !trial.FailsAfter(earlier)) return {Reproduces::kFlaky};
  trial.Minimise(earlier, is_dear ? 4 : 24);
  return {Reproduces::kAfterEarlierCases, std::move(earlier)};
}

}  // namespace tilefuzz
