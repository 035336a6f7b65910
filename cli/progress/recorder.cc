#include "cli/progress/recorder.h"

#include <algorithm>
#include <ctime>

#include "cli/run_results.h"

namespace tilefuzz::cli {
namespace {

Clock::duration ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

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

bool Recorder::IsDue(const RunWatcher::Changes& changes, const LastSave& last) const {
  // However large the run, each kind of save takes no more than 2% of one core.
  constexpr int kRestPerWork = 50;
  // Short at first, so that a job that is killed repeatedly still makes progress.
  const Clock::duration interval = std::clamp<Clock::duration>(
      (Clock::now() - start_) / 2, std::chrono::milliseconds(100), std::chrono::seconds(3));
  const Clock::duration since = Clock::now() - last.ended;
  if (!last.changes) return since >= interval || changes.important > 0;
  return changes.all > last.changes->all && since >= kRestPerWork * last.took &&
         (since >= interval || changes.important > last.changes->important);
}

void Recorder::Tick() {
  constexpr double kGraceSeconds = 3;
  if (IsCutOff()) {
    if (!cut_off_at_) cut_off_at_ = Clock::now();
    if (SecondsSince(*cut_off_at_) > kGraceSeconds) end_process_(watcher_.Snapshot());
    return;
  }
  const RunWatcher::Changes changes = watcher_.changes();
  const bool saves_results = IsDue(changes, results_);
  if (failed_ || !(saves_results || IsDue(changes, state_))) return;
  const RunState state = watcher_.Snapshot();
  const auto save = [&](LastSave& last, const auto& write) {
    const Clock::duration before = ThreadCpuTime();
    if (status_.ok()) status_ = write();
    last = {changes, Clock::now(), ThreadCpuTime() - before};
  };
  save(state_, [&] { return folder_.SaveState(state); });
  if (saves_results) save(results_, [&] { return SaveResults(state, folder_); });
  failed_ = !status_.ok();
}

}  // namespace tilefuzz::cli
