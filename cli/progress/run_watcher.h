// Prints a run's progress, even during a slow call, and lets other threads read the run's state.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "cli/progress/progress_line.h"
#include "cli/progress/ticker.h"
#include "core/cut_off.h"
#include "sweeps/state/run_state.h"
#include "sweeps/suite/run_listener.h"

namespace tilefuzz::cli {

class RunWatcher {
 public:
  // With `prints_failures`, the first failure of each kind is printed at once.
  RunWatcher(const RunState& run, bool prints_failures);
  ~RunWatcher();

  // Must not outlive this.
  RunListener Listener();

  // How often the state has changed, and how many changes did more than count cases.
  struct Changes {
    int64_t all = 0;
    int64_t important = 0;
  };
  Changes changes() const;
  RunState Snapshot() const;

 private:
  void Announce(const StartedSuite& suite, const SuiteState& state);
  void Change(const std::function<void()>& make);
  void PrintNewFailures();
  void ShowProgress();

  const RunState& run_;
  const Clock::time_point start_ = Clock::now();
  mutable std::mutex mutex_;  // Guards the run's state, and all below.
  Changes changes_;
  int failures_to_print_;
  const SuiteState* searched_ = nullptr;  // Null in any other phase.
  size_t symptoms_seen_ = 0;              // Of that suite.
  std::string phase_;
  ProgressLine progress_;
  std::jthread ticker_;  // Last, since it uses the other members.
};

}  // namespace tilefuzz::cli
