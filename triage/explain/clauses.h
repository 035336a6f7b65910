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

// Of clauses that hold in the same rows, only the cheapest. Thresholds are coarse: the learner
// moves those that it takes.
std::vector<Candidate> CandidateClauses(Table& table);

// A few simple clauses that hold for every failure, and for as few other cases as possible.
Conjunction CommonClauses(Table& table);

// The threshold that separates the left sides up to `below` from those from `above` on, at the
// number that a person would pick. It keeps the side that `like` keeps.
Clause ThresholdBetween(Clause like, double below, double above, const Term& term);

// The same threshold at numbers nearby, the roundest first. None if it is small or no threshold.
std::vector<Clause> RounderThresholds(const Clause& clause);

}  // namespace tilefuzz
