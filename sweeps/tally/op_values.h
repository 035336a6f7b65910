// How far the values of each op were checked, and what stopped the ops whose values never were.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/json.h"
#include "properties/verdict.h"
#include "sweeps/tally/message_counts.h"

namespace tilefuzz {

struct OpValues {
  int64_t passed = 0;    // Calls of which an element was judged, and nothing was wrong.
  int64_t elements = 0;  // Of the outputs that were compared.
  int64_t undetermined = 0;
  MessageCounts stops;  // What became of its valid calls. Empty once one has passed.
};

using ValuesByOp = std::map<std::string, OpValues, std::less<>>;

// For a case that ran with values.
void AddCase(ValuesByOp& ops, int64_t index, const Case& c, const Verdict& verdict);
void Merge(ValuesByOp& ops, const ValuesByOp& more);

Json ToJson(const ValuesByOp& ops);
ValuesByOp ReadValuesByOp(const Field& field);

}  // namespace tilefuzz
