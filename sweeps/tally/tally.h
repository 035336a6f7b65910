// What a run counts. Tallies of different cases add up, in any order.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "core/json.h"
#include "properties/verdict.h"
#include "sweeps/tally/call_trials.h"
#include "sweeps/tally/coverage.h"
#include "sweeps/tally/evidence.h"
#include "sweeps/tally/message_counts.h"
#include "sweeps/tally/op_values.h"
#include "sweeps/tally/passed_cases.h"

namespace tilefuzz {

// Counts of the cases that passed with values, by the kinds most likely to expose bugs.
struct HardCases {
  int64_t passed_with_values = 0;
  int64_t unaligned = 0;
  int64_t sharded = 0;
  int64_t multi_core = 0;
  int64_t chains = 0;
};

struct Tally {
  void Add(int64_t index, const Case& c, const Verdict& verdict, bool with_values);
  void Merge(const Tally& other);
  int64_t count(Outcome outcome) const { return outcomes[static_cast<size_t>(outcome)]; }

  int64_t cases = 0;
  int64_t really_checked = 0;
  int64_t skipped = 0;  // Not in `cases`: skipped while their op kept crashing or hanging.
  int64_t resized = 0;  // Not in `cases` either: resized copies of them that passed.
  double seconds = 0;   // Of the search.
  std::array<int64_t, EnumNames(Outcome()).size()> outcomes{};
  HardCases hard;
  int64_t passed_unjudged = 0;  // See Verdict.
  Coverage coverage;
  Evidence evidence;
  PassedCases passed;  // Per suite; meaningless in a total.
  int64_t judged_elements = 0;
  int64_t undetermined_elements = 0;
  ValuesByOp values_by_op;
  std::map<std::string, int64_t> variants;  // The cases in which each program ran.
  MessageCounts errors;
  TrialsByCall calls;  // Per suite, of one that draws around calls.
};

// The part that is for users, as summary.json has it.
Json CountsToJson(const Tally& tally);
Json ToJson(const Tally& tally);
Tally ReadTally(const Field& field);

}  // namespace tilefuzz
