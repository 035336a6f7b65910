// Per op, how many values were checked, or why none were.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/json.h"
#include "properties/verdict.h"
#include "sweeps/tally/message_counts.h"

namespace tilefuzz {

struct OpValues {
  int64_t passed = 0;    // Calls that passed with at least one element judged.
  int64_t elements = 0;  // Of the outputs that were compared.
  int64_t undetermined = 0;
  MessageCounts stops;  // Why its valid calls did not pass. Empty once one has.
};

using ValuesByOp = std::map<std::string, OpValues, std::less<>>;

// For a case that ran with values.
void AddCase(ValuesByOp& ops, int64_t index, const Case& c, const Verdict& verdict);
void Merge(ValuesByOp& ops, const ValuesByOp& more);

Json ToJson(const ValuesByOp& ops);
ValuesByOp ReadValuesByOp(const Field& field);

}  // namespace tilefuzz
