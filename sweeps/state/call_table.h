// The answer to "which of my network's calls will break, and when?": a row for each call that a run
// drew around.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

// One or more values of one change, which all ended in the same way.
struct CallChanges {
  std::string change;  // "batch". Empty for a random variation, whose one value describes it.
  std::vector<std::string> values;
  Outcome outcome = Outcome::kPass;
  std::string message;
  const Finding* finding = nullptr;

  // "batch 2, 3, 4".
  std::string Text() const;
};

struct CallRow {
  std::string name;
  std::string source;
  std::string text;
  std::string target;
  std::optional<CallChanges> today;  // Absent if the call was not run as it is.
  bool judged_values = false;
  std::vector<CallChanges> safe;
  std::vector<CallChanges> breaks;  // Those that were refused, or could not be checked, too.
};

// Suite by suite, in the network's order.
std::vector<CallRow> CallTableOf(const RunState& state, std::span<const Finding> findings);

// As summary.json has it.
Json ToJson(const CallRow& row);

}  // namespace tilefuzz
