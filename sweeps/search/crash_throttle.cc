#include "sweeps/search/crash_throttle.h"

#include <algorithm>

namespace tilefuzz {
namespace {

// A second sample tells a bug from an accident of the machine.
constexpr int kCrashesBeforeSkipping = 2;

}  // namespace

// At twice its even share, at most half of the ops can be skipped at a time.
CrashThrottle::CrashThrottle(size_t ops) : share_(2.0 / static_cast<double>(ops)) {}

void CrashThrottle::AddTime(const std::string& op, double seconds, bool crashed) {
  const std::lock_guard lock(mutex_);
  seconds_ += seconds;
  if (!crashed) return;
  Crashes& crashes = crashes_[op];
  ++crashes.count;
  crashes.seconds += seconds;
}

bool CrashThrottle::ShouldSkip(const Case& c) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(c.steps, [&](const Step& step) {
    const auto crashes = crashes_.find(step.op);
    return crashes != crashes_.end() && crashes->second.count >= kCrashesBeforeSkipping &&
           crashes->second.seconds > share_ * seconds_;
  });
}

}  // namespace tilefuzz
