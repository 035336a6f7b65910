// A run from start to end: every suite is searched, and then the failures of all are triaged.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sweeps/run_plan.h"
#include "sweeps/triage.h"

namespace tilefuzz {

// Keeps one target running at a time, since two may want the same card.
class Runner {
 public:
  using StartPool = std::function<absl::StatusOr<std::unique_ptr<TargetPool>>(const TargetChoice&)>;

  // The plan's time counts from here.
  Runner(RunPlan plan, StartPool start_pool);
  Runner(RunPlan plan, int jobs);

  const RunState& state() const { return plan_.state; }
  const TimePlan& time() const { return time_; }

  // Starts each target once, and refuses a suite that cannot run on its own, or a run whose target
  // has changed. Of several suites, one whose target does not start only gets a note of that.
  absl::Status Prepare(const RunListener& listener = {});

  // Does the work that is not yet in the state. A lost target is noted there; any other error is
  // returned.
  absl::Status Run(const RunListener& listener = {});
  // The search alone.
  absl::Status SearchAll(const RunListener& listener);

  // A finished run was resumed, and nothing more was searched.
  bool ran_nothing_new() const {
    return plan_.was_finished && state().Total().cases == cases_before_;
  }
  // If so, why its old results say nothing about the target as it is now. Empty if they do.
  std::string WhyOldResultsAreInconclusive() const;

 private:
  // The suites on each target, in the order of the search.
  std::vector<std::vector<size_t>> SuitesByTarget() const;
  absl::StatusOr<std::shared_ptr<TargetPool>> PoolOf(size_t suite, const RunListener& listener);
  void StopTarget();
  absl::Status PrepareSuite(size_t suite, const std::shared_ptr<TargetPool>& pool);
  absl::Status RecheckSuite(size_t suite, const RunListener& listener);
  absl::StatusOr<TriageWork> TriageWorkOf(const std::vector<size_t>& suites,
                                          const RunListener& listener);

  std::function<Clock::time_point()> EndOfSearch(size_t suite) const;
  absl::Status SearchSuite(size_t suite, const RunListener& listener);
  absl::Status TriageFailures(const std::vector<size_t>& suites, Clock::time_point end,
                              const RunListener& listener);
  // Notes in those suites why they stopped. Gives the error back unless it is a lost target.
  absl::Status NoteStopReason(const absl::Status& error, const std::vector<size_t>& suites,
                              const RunListener& listener);

  RunPlan plan_;
  StartPool start_pool_;
  TimePlan time_;
  std::vector<std::optional<StartedSuite>> live_;  // Absent if its target did not start.
  std::shared_ptr<TargetPool> pool_;
  std::string running_;               // The flags of that target.
  double seconds_to_triage_ = 0;      // For the suites that have been searched.
  int64_t cases_before_ = 0;          // When it was resumed,
  int64_t passes_not_rechecked_ = 0;  // and how many of those that passed were not run again.
};

}  // namespace tilefuzz
