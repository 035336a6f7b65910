#include "cli/progress/run_watcher.h"

#include <iostream>

#include "core/legible.h"
#include "properties/headline.h"
#include "reports/wording.h"
#include "sweeps/suite/started_suite.h"

namespace tilefuzz::cli {
namespace {

constexpr int kMaxFailuresPrinted = 10;

}  // namespace

RunWatcher::RunWatcher(const RunState& run, bool prints_failures)
    : run_(run),
      failures_to_print_(prints_failures ? kMaxFailuresPrinted : 0),
      ticker_(StartTicker([this] { ShowProgress(); })) {}

RunWatcher::~RunWatcher() {
  ticker_ = {};
  progress_.Clear();
}

RunListener RunWatcher::Listener() {
  return {.interrupted = Interrupted,
          .change = [this](const std::function<void()>& make) { Change(make); },
          .on_search = [this](const StartedSuite& suite,
                              const SuiteState& state) { Announce(suite, state); },
          .on_phase =
              [this](const std::string& phase) {
                const std::lock_guard lock(mutex_);
                searched_ = nullptr;
                phase_ = phase;
              }};
}

RunWatcher::Changes RunWatcher::changes() const {
  const std::lock_guard lock(mutex_);
  return changes_;
}

RunState RunWatcher::Snapshot() const {
  const std::lock_guard lock(mutex_);
  return run_;
}

void RunWatcher::Announce(const StartedSuite& suite, const SuiteState& state) {
  const std::lock_guard lock(mutex_);
  searched_ = &state;
  symptoms_seen_ = state.symptoms.size();
  progress_.Clear();
  const TargetInfo& target = suite.pool->info();
  const std::vector<std::string>& faults = suite.settings.target.faults;
  std::cerr << Legible(Cat(
      run_.suites.size() > 1 ? Cat(suite.settings.name, ": ") : "",
      suite.cases->are_saved() ? "Replaying on " : "Fuzzing ", target.name,
      target.version.empty() ? "" : " ", target.version, faults.empty() ? "" : " with ",
      Join(faults), ", seed ", run_.seed,
      run_.shard_count > 1 ? Cat(", run shard ", *run_.shards.begin(), "/", run_.shard_count) : "",
      state.tally.cases > 0 ? Cat(", from case ", state.next_index) : "", ", ",
      Counted(suite.pool->size(), "job"), "\n"));
}

void RunWatcher::Change(const std::function<void()>& make) {
  const std::lock_guard lock(mutex_);
  make();
  ++changes_.all;
  if (searched_ != nullptr && searched_->symptoms.size() == symptoms_seen_) return;
  ++changes_.important;
  if (searched_ != nullptr) PrintNewFailures();
}

void RunWatcher::PrintNewFailures() {
  for (; symptoms_seen_ < searched_->symptoms.size(); ++symptoms_seen_) {
    const Symptom& symptom = searched_->symptoms[symptoms_seen_];
    if (symptom.known || failures_to_print_ == 0) continue;
    const Failure& failure = symptom.samples[0].drawn;
    progress_.Clear();
    std::cerr << Cat(
        "Case ", symptom.first_case(), " fails: ",
        Legible(HeadlineOf(failure.c, LoadChip(failure.c.chip).value_or(DefaultChip()),
                           failure.verdict)),
        --failures_to_print_ == 0 ? " (further failures are listed at the end)\n" : "\n");
  }
}

void RunWatcher::ShowProgress() {
  const std::lock_guard lock(mutex_);
  if (!progress_.Due()) return;
  progress_.Show(Legible(Cat("[", static_cast<int64_t>(SecondsSince(start_)), " s] ",
                             searched_ != nullptr ? DescribeCounts(searched_->tally) : phase_)));
}

}  // namespace tilefuzz::cli
