#include "sweeps/time_plan.h"

#include <algorithm>

namespace tilefuzz {
namespace {

// With saving the results, these stay within the 1.2 times the limit and 20 s that the manual
// promises.
constexpr double kExtraTriageSeconds = 10;
constexpr double kCutOffFactor = 1.1;
constexpr double kSecondsBeforeCutOff = 14;

}  // namespace

TimePlan::TimePlan(Clock::time_point start, std::optional<std::chrono::milliseconds> limit,
                   double seconds_spent)
    : start_(start) {
  if (!limit) return;
  limit_ = std::chrono::duration<double>(*limit).count();
  left_ = std::max(*limit_ - seconds_spent, 0.0);
}

Clock::time_point TimePlan::SearchEnd(double triage_seconds) const {
  if (!limit_) return kNever;
  const double all = left_ + kExtraTriageSeconds;
  return SecondsAfter(start_, std::min(left_, all - std::min(triage_seconds, all / 3)));
}

Clock::time_point TimePlan::TriageEnd() const {
  return limit_ ? SecondsAfter(start_, left_ + kExtraTriageSeconds) : kNever;
}

Clock::time_point TimePlan::CutOff() const {
  return limit_ ? SecondsAfter(start_, kCutOffFactor * *limit_ + kSecondsBeforeCutOff) : kNever;
}

Clock::time_point SecondsAfter(Clock::time_point start, double seconds) {
  return start + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

Clock::time_point PartWay(Clock::time_point start, Clock::time_point end, double share) {
  if (end == kNever) return kNever;
  return SecondsAfter(start, share * std::chrono::duration<double>(end - start).count());
}

}  // namespace tilefuzz
