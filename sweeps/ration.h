// A hang costs a timeout and a crash a restart, so one common bug could use up a run that is
// bounded by time, and hide the rare ones. An op that has lost more than its share of the time
// rests: its cases are skipped until the others have caught up.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "core/case/case.h"

namespace tilefuzz {

// Safe to share between threads.
class Ration {
 public:
  explicit Ration(size_t ops);

  // A case took that long. If `lost`, it crashed or hung in that op.
  void Charge(const std::string& op, double seconds, bool lost);
  bool Rests(const Case& c) const;

 private:
  struct Losses {
    int count = 0;
    double seconds = 0;
  };

  double share_;
  mutable std::mutex mutex_;
  double seconds_ = 0;
  std::map<std::string, Losses> losses_;
};

}  // namespace tilefuzz
