#include "sweeps/ration.h"

#include <algorithm>

namespace tilefuzz {
namespace {

// A second sample tells a bug from an accident of the machine.
constexpr int kLossesBeforeRest = 2;

}  // namespace

// At twice its even share, at most half of the ops can rest at a time.
Ration::Ration(size_t ops) : share_(2.0 / static_cast<double>(ops)) {}

void Ration::Charge(const std::string& op, double seconds, bool lost) {
  const std::lock_guard lock(mutex_);
  seconds_ += seconds;
  if (!lost) return;
  Losses& losses = losses_[op];
  ++losses.count;
  losses.seconds += seconds;
}

bool Ration::Rests(const Case& c) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(c.steps, [&](const Step& step) {
    const auto losses = losses_.find(step.op);
    return losses != losses_.end() && losses->second.count >= kLossesBeforeRest &&
           losses->second.seconds > share_ * seconds_;
  });
}

}  // namespace tilefuzz
