// Shows on stderr how a run is getting on, even while it waits for a call, and lets other threads
// read its state.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "cli/progress/progress_line.h"
#include "cli/progress/ticker.h"
#include "core/cut_off.h"
#include "sweeps/run_listener.h"
#include "sweeps/state/run_state.h"

namespace tilefuzz::cli {

class RunWatcher {
 public:
  // With `tells_failures`, the first of each kind gets a line as it comes.
  RunWatcher(const RunState& run, bool tells_failures);
  ~RunWatcher();

  // Must not outlive this.
  RunListener Listener();

  // How often the state has changed, and how many of those times were not merely to count cases.
  struct Changes {
    int64_t all = 0;
    int64_t news = 0;
  };
  Changes changes() const;
  RunState Snapshot() const;

 private:
  void Announce(const LiveSuite& suite, const SuiteState& state);
  void Change(const std::function<void()>& make);
  void TellNewFailures();
  void ShowProgress();

  const RunState& run_;
  const Clock::time_point start_ = Clock::now();
  mutable std::mutex mutex_;  // Guards the run's state, and all below.
  Changes changes_;
  int failures_to_tell_;
  const SuiteState* searched_ = nullptr;  // Null in any other phase.
  size_t symptoms_told_ = 0;              // Of that suite.
  std::string phase_;
  ProgressLine progress_;
  std::optional<Ticker> ticker_;
};

}  // namespace tilefuzz::cli
