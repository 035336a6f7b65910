// A rule as the learner holds it: branches of clauses about terms, and their text.
#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "triage/explain/terms.h"

namespace tilefuzz {

enum class Relation : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kAmong,  // The constant has a bit for each of the term's words.
};

inline constexpr int kNoTerm = -1;

// `term [% (modulus | divisor)] relation (constant | other)`, with terms by their number.
struct Clause {
  int term = 0;
  Relation relation = Relation::kEqual;
  double constant = 0;
  int modulus = 0;
  int other = kNoTerm;
  int divisor = kNoTerm;
  bool negated = false;  // Unlike the opposite relation, this also holds where a term is missing.

  bool is_threshold() const {
    return other == kNoTerm && relation >= Relation::kLess && relation <= Relation::kGreaterOrEqual;
  }
  friend auto operator<=>(const Clause&, const Clause&) = default;
};

using Conjunction = std::vector<Clause>;
// Holds where one of its branches does.
using Rule = std::vector<Conjunction>;

// Both take the values of one case's terms. The left side is NaN if it is missing.
double LeftSide(const Clause& clause, std::span<const double> values);
bool Holds(const Clause& clause, std::span<const double> values);

// Those that every branch has.
Conjunction SharedClauses(const Rule& rule);

// As the rule is written: a clause that all branches share counts once.
int ConditionsIn(const Rule& rule);

// How hard it is to read, and how likely to fit by chance. A clause that all branches share is
// written, and paid for, once.
double CostOf(const Clause& clause, std::span<const Term> terms);
double CostOf(const Rule& rule, std::span<const Term> terms);

std::string TextOf(const Clause& clause, std::span<const Term> terms);
// "op == relu && layout == tile && (w > 64 || h > 64)".
std::string TextOf(const Rule& rule, std::string_view op, std::span<const Term> terms);

}  // namespace tilefuzz
