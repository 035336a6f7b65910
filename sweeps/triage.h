// After the search: each new symptom is confirmed in a fresh worker, shrunk and taken to its root,
// and then each cause is explained. The most harmful go first.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sweeps/state/run_state.h"
#include "sweeps/suite/run_listener.h"
#include "sweeps/suite/started_suite.h"
#include "sweeps/time_plan.h"
#include "triage/group/causes.h"

namespace tilefuzz {

struct SearchedSuite {
  const StartedSuite& live;
  SuiteState& state;
};

// The suites on one target, which is running.
struct TriageWork {
  TargetPool& pool() const { return *suites[0].live.pool; }
  bool IsOver() const { return listener.interrupted() || Clock::now() >= end; }
  // When work that begins now must end. It leaves half of the time to the work that waits.
  Clock::time_point EndOfTurn(size_t turn, size_t turns) const;

  std::vector<SearchedSuite> suites;
  Clock::time_point end = kNever;
  const RunListener& listener;
};

// Both do what is still to do, so they may be called again. Work that was interrupted is not kept,
// since a resumed run must arrive at what an unbroken one does.
void Triage(const TriageWork& work);
// Takes about as many experiments in all as the search had cases.
void ExplainCauses(const TriageWork& work);

// About how long those two will take over the suite's failures so far.
double SecondsToTriage(const SuiteState& state, const TargetInfo& target);

struct SuiteCause {
  const SearchedSuite* suite;
  Cause cause;
};

// That of one of their samples, to be changed.
Diagnosis& DiagnosisOf(const Sample* sample, std::vector<Symptom>& symptoms);
// Experiments start from a small case, and must be able to trust what they see.
bool CanBeExplained(const SuiteCause& each);

// Of all the suites.
std::vector<SuiteCause> CausesOf(const TriageWork& work);

}  // namespace tilefuzz
