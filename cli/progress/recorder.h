// Keeps a run's folder up to date while the run goes on, so that a killed run has lost little.
#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "cli/progress/run_watcher.h"
#include "cli/progress/ticker.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {

class Recorder {
 public:
  // Work in our own process cannot be given up as a worker's call can. If the run is still busy
  // some seconds after it was cut off, `end_process` is given its state, and must not return.
  Recorder(const RunWatcher& watcher, RunFolder& folder,
           std::function<void(const RunState&)> end_process);

  // Whether a save has failed, so that the run must stop.
  bool failed() const { return failed_; }

  // Gives the error of that save.
  absl::Status Stop();

 private:
  void Tick();
  bool IsDue(const RunWatcher::Changes& changes) const;

  const RunWatcher& watcher_;
  RunFolder& folder_;
  std::function<void(const RunState&)> end_process_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point saved_at_ = start_;
  Clock::duration saving_took_{};
  std::optional<RunWatcher::Changes> saved_;
  std::optional<Clock::time_point> cut_off_at_;
  absl::Status status_;
  std::atomic<bool> failed_ = false;
  std::optional<Ticker> ticker_;
};

}  // namespace tilefuzz::cli
