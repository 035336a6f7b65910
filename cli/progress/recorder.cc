#include "cli/progress/recorder.h"

#include <algorithm>

#include "cli/run_results.h"

namespace tilefuzz::cli {

Recorder::Recorder(const RunWatcher& watcher, RunFolder& folder,
                   std::function<void(const RunState&)> end_process)
    : watcher_(watcher),
      folder_(folder),
      end_process_(std::move(end_process)),
      ticker_(StartTicker([this] { Tick(); })) {}

absl::Status Recorder::Stop() {
  ticker_ = {};
  if (status_.ok()) return status_;
  return Invalid(MessageOf(status_), ". The run stops; --resume continues from its last save");
}

bool Recorder::IsDue(const RunWatcher::Changes& changes) const {
  // Short at first, so that a job that is killed repeatedly still makes progress.
  const Clock::duration interval = std::clamp<Clock::duration>(
      (Clock::now() - start_) / 2, std::chrono::milliseconds(100), std::chrono::seconds(3));
  const Clock::duration since = Clock::now() - saved_at_;
  if (!saved_) return since >= interval || changes.important > 0;
  // However large the state, saving it takes no more than a tenth of one core.
  return changes.all > saved_->all && since >= 10 * saving_took_ &&
         (since >= interval || changes.important > saved_->important);
}

void Recorder::Tick() {
  constexpr double kGraceSeconds = 3;
  if (IsCutOff()) {
    if (!cut_off_at_) cut_off_at_ = Clock::now();
    if (SecondsSince(*cut_off_at_) > kGraceSeconds) end_process_(watcher_.Snapshot());
    return;
  }
  const RunWatcher::Changes changes = watcher_.changes();
  if (failed_ || !IsDue(changes)) return;
  const Clock::time_point start = Clock::now();
  status_ = Save(watcher_.Snapshot(), folder_);
  failed_ = !status_.ok();
  saved_ = changes;
  saved_at_ = Clock::now();
  saving_took_ = saved_at_ - start;
}

}  // namespace tilefuzz::cli
