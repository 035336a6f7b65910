// A hang costs a timeout and a crash a restart, so one common bug could use up a run that is
// bounded by time, and hide the rare ones. An op whose crashes and hangs have taken more than its
// share of the time is skipped until the others have caught up.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "core/case/case.h"

namespace tilefuzz {

// Safe to share between threads.
class CrashThrottle {
 public:
  explicit CrashThrottle(size_t ops);

  // The time of one case. If `crashed`, it crashed or hung in that op.
  void AddTime(const std::string& op, double seconds, bool crashed);
  bool ShouldSkip(const Case& c) const;

 private:
  struct Crashes {
    int count = 0;
    double seconds = 0;
  };

  double share_;
  mutable std::mutex mutex_;
  double seconds_ = 0;
  std::map<std::string, Crashes> crashes_;
};

}  // namespace tilefuzz
