// The clauses that are worth trying on a table: thresholds, values, residues, words and relations.
#pragma once

#include <vector>

#include "triage/explain/table.h"

namespace tilefuzz {

struct Candidate {
  Clause clause;
  double cost = 0;
  RowSet rows;  // Where it holds.
};

// Whether some case outside these rows passed. A clause that leaves out only refused calls says no
// more than where the op accepts calls at all.
bool LeavesOutAPass(const Table& table, const RowSet& rows);

// Of clauses that hold in the same rows, only the cheapest. Thresholds are coarse: the learner
// moves those that it takes.
std::vector<Candidate> CandidateClauses(Table& table);

// The threshold that separates the left sides up to `below` from those from `above` on, at the
// number that a person would pick. It keeps the side that `like` keeps.
Clause ThresholdBetween(Clause like, double below, double above, const Term& term);

}  // namespace tilefuzz
