// What changed between two runs. Runs draw different cases, so a finding that one lacks proves
// nothing until its case has been replayed there.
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
  // For checking a case on the target of one of the run's suites. Nothing if that cannot be done.
  std::function<std::optional<Lab>(size_t suite, const Case&)> lab;
};

RunDiff DiffRuns(const DiffSide& earlier, const DiffSide& later);

}  // namespace tilefuzz
