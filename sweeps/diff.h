// Compares two runs. They draw different cases, so a finding that is missing from one run counts as
// new or fixed only after its case is replayed on that run's target.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

enum class Change : uint8_t { kNew, kFixed, kStillFailing, kNewlyRefused, kNotSeen };

constexpr std::array<std::string_view, 5> EnumNames(Change) {
  return {"new", "fixed", "still_failing", "newly_refused", "not_seen"};
}

struct RunDiff {
  struct Entry {
    Change change = Change::kNew;
    Finding finding;
    bool of_later_run = false;
    // What its case did on the other run's target, if it was replayed there.
    std::optional<Verdict> replayed;
    std::string resembles;  // A finding of the other run that may be the same bug.
  };

  std::vector<Entry> findings;
  // Conditions for the kinds of call that passed before, and now are only refused.
  std::vector<std::string> refused_calls;
};

struct DiffSide {
  const RunState& run;
  // Gives access to the target of one of the run's suites, or nullopt if it is unavailable.
  std::function<std::optional<TriageContext>(size_t suite, const Case&)> context;
};

RunDiff DiffRuns(const DiffSide& earlier, const DiffSide& later);

}  // namespace tilefuzz
