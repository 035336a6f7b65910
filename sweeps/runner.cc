#include "sweeps/runner.h"

#include <algorithm>

#include "sweeps/follow_ups.h"
#include "sweeps/known_replays.h"
#include "sweeps/known_scopes.h"
#include "sweeps/search/search.h"
#include "sweeps/suite/suite_checks.h"

namespace tilefuzz {
namespace {

// However little time is left for a suite, it gets so many, since it must check something.
constexpr int64_t kFewestCases = 8;
constexpr int64_t kCasesToRecheck = 100;  // Of a run that goes on. A finished one needs all.
constexpr double kSecondsToRecheck = 10;

// What is left of a suite's own time. It is 0 for one that has none, or is done.
double SecondsLeft(const SuiteState& suite) {
  const auto& time = suite.settings.budget.time;
  if (!time || suite.searched || !suite.stop_reason.empty()) return 0;
  return std::max(std::chrono::duration<double>(*time).count() - suite.tally.seconds, 0.0);
}

}  // namespace

Runner::Runner(RunPlan plan, StartPool start_pool)
    : plan_(std::move(plan)),
      start_pool_(std::move(start_pool)),
      time_(Clock::now(), plan_.time_limit, state().Total().seconds),
      live_(plan_.inputs.size()),
      cases_before_(state().Total().cases) {}

Runner::Runner(RunPlan plan, int jobs)
    : Runner(std::move(plan), [jobs](const TargetChoice& x) { return StartTarget(x, jobs); }) {}

std::vector<std::vector<size_t>> Runner::SuitesByTarget() const {
  std::vector<std::vector<size_t>> groups;
  const auto flags = [&](size_t suite) { return FlagsOf(state().suites[suite].settings.target); };
  for (const size_t suite : state().SuitesInSearchOrder()) {
    auto group =
        std::ranges::find(groups, flags(suite), [&](const auto& x) { return flags(x[0]); });
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(suite);
  }
  return groups;
}

void Runner::StopTarget() {
  for (std::optional<StartedSuite>& live : live_) {
    if (live) live->pool.reset();
  }
  pool_.reset();
}

absl::StatusOr<std::shared_ptr<TargetPool>> Runner::PoolOf(size_t suite,
                                                           const RunListener& listener) {
  const SuiteState& state = plan_.state.suites[suite];
  const TargetChoice& target = state.settings.target;
  if (pool_ == nullptr || running_ != FlagsOf(target)) {
    StopTarget();
    listener.on_phase(Cat("Starting ", target.name));
    ASSIGN_OR_RETURN(pool_, start_pool_(target));
    running_ = FlagsOf(target);
  }
  if (!live_[suite]) return pool_;
  if (pool_->info().version != state.target_version) {
    return Invalid(state.target, " is no longer version ", state.target_version);
  }
  return live_[suite]->pool = pool_;
}

absl::Status Runner::PrepareSuite(size_t suite, const std::shared_ptr<TargetPool>& pool) {
  SuiteState& state = plan_.state.suites[suite];
  ASSIGN_OR_RETURN(live_[suite], StartedSuite::Start(state.settings, std::move(plan_.inputs[suite]),
                                                     state.seed, pool));
  state.stop_reason.clear();
  RETURN_IF_ERROR(NoteTarget(*live_[suite], state));
  return CheckChip(*live_[suite]);
}

absl::Status Runner::RecheckSuite(size_t suite, const RunListener& listener) {
  const SuiteState& state = plan_.state.suites[suite];
  if (state.tally.cases == 0 || !pool_->info().isolated) return absl::OkStatus();
  listener.on_phase("Checking that the target has not changed");
  const double seconds = kSecondsToRecheck / static_cast<double>(live_.size());
  ASSIGN_OR_RETURN(const int64_t rechecked,
                   Recheck(*live_[suite], state, plan_.was_finished ? kSeedLimit : kCasesToRecheck,
                           SecondsAfter(Clock::now(), seconds)));
  passes_not_rechecked_ += state.tally.count(Outcome::kPass) - rechecked;
  return absl::OkStatus();
}

absl::Status Runner::Prepare(const RunListener& listener) {
  const bool has_several = live_.size() > 1;
  // Backwards, so that the target which is needed first is left running.
  std::vector<std::vector<size_t>> groups = SuitesByTarget();
  std::ranges::reverse(groups);
  for (const std::vector<size_t>& suites : groups) {
    const absl::StatusOr<std::shared_ptr<TargetPool>> pool = PoolOf(suites.front(), listener);
    for (const size_t suite : suites) {
      SuiteState& state = plan_.state.suites[suite];
      if (absl::IsUnavailable(pool.status()) && has_several && !state.finished) {
        state.stop_reason = MessageOf(pool.status());
        continue;
      }
      absl::Status status = pool.ok() ? PrepareSuite(suite, *pool) : pool.status();
      if (status.ok()) status = RecheckSuite(suite, listener);
      RETURN_IF_ERROR(has_several ? Within(state.settings.name, status) : status);
    }
  }
  return absl::OkStatus();
}

std::function<Clock::time_point()> Runner::EndOfSearch(size_t suite) const {
  const SuiteState& own = state().suites[suite];
  if (!own.settings.budget.time) return [this] { return time_.TriageEnd(); };
  double all_seconds = 0;
  for (const SuiteState& each : state().suites) all_seconds += SecondsLeft(each);
  const double seconds = SecondsLeft(own);
  const double share = seconds > 0 ? seconds / all_seconds : 0;
  return [this, &own, seconds, share, start = Clock::now()] {
    if (own.tally.cases < kFewestCases) return time_.TriageEnd();
    const double to_triage = seconds_to_triage_ + SecondsToTriage(own, pool_->info());
    return std::min(SecondsAfter(start, seconds),
                    PartWay(start, time_.SearchEnd(to_triage), share));
  };
}

absl::Status Runner::SearchSuite(size_t suite, const RunListener& listener) {
  SuiteState& state = plan_.state.suites[suite];
  RETURN_IF_ERROR(PoolOf(suite, listener).status());
  listener.on_search(*live_[suite], state);
  absl::Status status =
      Search(*live_[suite], plan_.state.shard_count, EndOfSearch(suite), state, listener);
  seconds_to_triage_ += SecondsToTriage(state, pool_->info());
  if (!status.ok() || listener.interrupted()) return status;
  const Budget& budget = state.settings.budget;
  if (!budget.time && state.next_index < *budget.cases) {
    return absl::DeadlineExceededError(Cat("the time ran out at case ",
                                           WithCommas(state.next_index), " of ",
                                           WithCommas(*budget.cases)));
  }
  listener.change([&] { state.searched = true; });
  return absl::OkStatus();
}

absl::StatusOr<TriageWork> Runner::TriageWorkOf(const std::vector<size_t>& suites,
                                                const RunListener& listener) {
  TriageWork work = {.listener = listener};
  for (const size_t suite : suites) {
    RETURN_IF_ERROR(PoolOf(suite, listener).status());
    work.suites.push_back({*live_[suite], plan_.state.suites[suite]});
  }
  return work;
}

absl::Status Runner::TriageFailures(const std::vector<size_t>& suites, Clock::time_point end,
                                    const RunListener& listener) {
  const auto has_work = [&](size_t suite) {
    return !state().suites[suite].symptoms.empty() || !live_[suite]->known.empty();
  };
  if (std::ranges::any_of(suites, has_work)) {
    ASSIGN_OR_RETURN(TriageWork work, TriageWorkOf(suites, listener));
    work.end = end;
    FindWidenedIssues(work);
    if (IsCutOff())
      return absl::UnavailableError("the time ran out before the known issues were checked");
    Triage(work);
    ExplainCauses(work);
    FindScopes(work);
    if (!listener.interrupted()) FindFixedIssues(work);
    FindRealisticCases(work);
    TryEarlierReleases(work);
  }
  if (listener.interrupted()) return absl::OkStatus();
  listener.change([&] {
    for (const size_t suite : suites) {
      SuiteState& state = plan_.state.suites[suite];
      state.finished = state.searched;
    }
  });
  return absl::OkStatus();
}

absl::Status Runner::NoteStopReason(const absl::Status& error, const std::vector<size_t>& suites,
                                    const RunListener& listener) {
  if (error.ok() || listener.interrupted()) return absl::OkStatus();
  if (absl::IsUnavailable(error)) StopTarget();
  listener.change([&] {
    for (const size_t suite : suites) {
      std::string& stop_reason = plan_.state.suites[suite].stop_reason;
      if (stop_reason.empty()) stop_reason = MessageOf(error);
    }
  });
  return absl::IsInvalidArgument(error) ? error : absl::OkStatus();
}

absl::Status Runner::SearchAll(const RunListener& listener) {
  absl::Status status;
  for (const size_t suite : state().SuitesInSearchOrder()) {
    if (!live_[suite] || state().suites[suite].searched || listener.interrupted() || IsCutOff())
      continue;
    status.Update(NoteStopReason(SearchSuite(suite, listener), {suite}, listener));
  }
  return status;
}

absl::Status Runner::Run(const RunListener& listener) {
  absl::Status status = SearchAll(listener);
  std::vector<std::vector<size_t>> groups = SuitesByTarget();
  std::erase_if(groups, [&](const std::vector<size_t>& suites) {
    const auto is_done = [&](size_t suite) {
      return !live_[suite] || state().suites[suite].finished;
    };
    return std::ranges::all_of(suites, is_done);
  });
  // Backwards again: the target that was searched last is still running.
  for (; !groups.empty() && !listener.interrupted() && !IsCutOff(); groups.pop_back()) {
    const double share = 1 / static_cast<double>(groups.size());
    const Clock::time_point end = PartWay(Clock::now(), time_.TriageEnd(), share);
    status.Update(
        NoteStopReason(TriageFailures(groups.back(), end, listener), groups.back(), listener));
  }
  return status;
}

std::string Runner::WhyOldResultsAreInconclusive() const {
  if (!ran_nothing_new() || passes_not_rechecked_ <= 0) return "";
  return Cat("nothing new was run, and ", WithCommas(passes_not_rechecked_),
             " of the cases that passed then were not checked again; to test the target as it is "
             "now, start a new run with another --out");
}

}  // namespace tilefuzz
