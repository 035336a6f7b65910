// Divides a run's time limit among start-up, search and triage.
#pragma once

#include <chrono>
#include <optional>

#include "core/cut_off.h"

namespace tilefuzz {

inline constexpr Clock::time_point kNever = Clock::time_point::max();

// With no limit, every end is kNever.
class TimePlan {
 public:
  // `seconds_spent` is the time that the run used before it was resumed.
  TimePlan(Clock::time_point start, std::optional<std::chrono::milliseconds> limit,
           double seconds_spent = 0);

  // Early enough to leave that long for triage, up to a third of the time.
  Clock::time_point SearchEnd(double triage_seconds) const;
  // A little past the limit, so that even a short run shrinks its first findings.
  Clock::time_point TriageEnd() const;
  // When a call still in progress is abandoned.
  Clock::time_point CutOff() const;

 private:
  Clock::time_point start_;
  std::optional<double> limit_;  // In seconds, as is the next.
  double left_ = 0;
};

Clock::time_point SecondsAfter(Clock::time_point start, double seconds);

// When that share of the time from `start` to `end` has passed.
Clock::time_point PartWay(Clock::time_point start, Clock::time_point end, double share);

}  // namespace tilefuzz
