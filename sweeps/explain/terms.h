// The vocabulary of rules: the terms that a clause may speak of, and how plain each is to a reader.
#pragma once

#include <cstdint>
#include <vector>

#include "generators/expression.h"

namespace tilefuzz {

// Only terms of one unit are compared with each other.
enum class Unit : uint8_t { kNone, kLength, kVolume, kBytes, kCores, kDims };

struct Term {
  Expression expression;
  // Of a clause about it; 1 for `w` or `layout`. Of two rules that fit, the cheaper is printed.
  double cost = 1;
  Unit unit = Unit::kNone;
  bool is_side = false;  // An h or a w, of which any residue may matter.

  ValueKind kind() const { return expression.type().kind; }
};

std::vector<Term> TermsFor(const OpSpec& op);

// A condition gives 0 or 1, a word its place among the type's words, and what is missing NaN.
double ReadTerm(const Term& term, const StepView& step);

}  // namespace tilefuzz
