// What changed between two runs. Runs draw different cases, so a finding that one lacks proves
// nothing until its case has been replayed there.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sweeps/run_state.h"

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
    bool replayed = false;  // On the other run's target.
  };

  std::vector<Entry> findings;
  // Conditions for the kinds of call that passed before, and now are only refused.
  std::vector<std::string> refused_calls;
};

struct DiffSide {
  const RunState& run;
  // Checks a finding's case on the target of one of the run's suites. Nothing if it cannot.
  std::function<std::optional<Verdict>(size_t suite, const Finding&)> replay;
};

RunDiff DiffRuns(const DiffSide& earlier, const DiffSide& later);

}  // namespace tilefuzz
