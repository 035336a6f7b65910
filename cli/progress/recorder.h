// Saves a run periodically, so that little is lost if it is killed.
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
  // Unlike a worker's call, work in this process cannot be abandoned. If the run is still busy
  // some seconds after it was cut off, `end_process` is given its state, and must not return.
  Recorder(const RunWatcher& watcher, RunFolder& folder,
           std::function<void(const RunState&)> end_process);

  // Whether a save has failed, so that the run must stop.
  bool failed() const { return failed_; }

  // Stops saving, and returns the error of a failed save.
  absl::Status Stop();

 private:
  struct LastSave {
    std::optional<RunWatcher::Changes> changes;
    Clock::time_point ended = Clock::now();
    Clock::duration took{};
  };

  void Tick();
  bool IsDue(const RunWatcher::Changes& changes, const LastSave& last) const;

  const RunWatcher& watcher_;
  RunFolder& folder_;
  std::function<void(const RunState&)> end_process_;
  const Clock::time_point start_ = Clock::now();
  // The results follow from the state, and cost far more to write.
  LastSave state_;
  LastSave results_;
  std::optional<Clock::time_point> cut_off_at_;
  absl::Status status_;
  std::atomic<bool> failed_ = false;
  std::jthread ticker_;  // Last, since it uses the other members.
};

}  // namespace tilefuzz::cli
