// The vocabulary of rules: the terms that a clause may name, and how easy each is to read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "features/conditions.h"

namespace tilefuzz {

// Only terms of one unit are compared with each other.
// kSum is of h + w, and kLanes of a row or column within one tile, from 0 to 31.
enum class Unit : uint8_t { kNone, kLength, kVolume, kBytes, kCores, kDims, kSum, kLanes };

struct Term {
  Expression expression;
  // Of a clause about it; 1 for `w` or `layout`. Of two rules that fit, the cheaper is printed.
  double cost = 1;
  Unit unit = Unit::kNone;
  std::string tensor;   // "in1." of `in1.w`,
  std::string feature;  // and its "w".
  bool only_in_relations = false;
  bool is_ops_own = false;  // It names a size of this op, as `channels` and `size.k` do.

  // Any residue of these may matter.
  bool is_side() const { return feature == "h" || feature == "w" || is_ops_own; }
  bool is_comparison() const { return feature.find_first_of("=<>") != std::string::npos; }
  bool is_argument() const { return feature.starts_with("args."); }
  ValueKind kind() const { return expression.type().kind; }
};

// What a second term adds to a clause. `w != in1.w` and `h != w` are easier to read than `h !=
// in1.w`.
double CostOfPairing(const Term& term, const Term& other);

// A bug that shows in a case with no data gets no terms about data.
std::vector<Term> TermsFor(const OpSpec& op, bool has_data);

// A condition gives 0 or 1, a word its place among the type's words, and what is missing NaN.
double ReadTerm(const Term& term, const StepView& step);

}  // namespace tilefuzz
