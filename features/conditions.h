// Expressions about a step of a case, as --where, rules and a target's domain are.
#pragma once

#include <string_view>

#include "expressions/expression.h"
#include "features/features.h"

namespace tilefuzz {

std::span<const Variable> FeaturesAsVariables();

class FeatureValues : public Values {
 public:
  explicit FeatureValues(const StepView& step) : step_(step) {}

  MaybeValue Value(const Variable& variable) const override;
  MaybeList List(const Variable& variable) const override;

 private:
  const StepView& step_;
};

absl::StatusOr<Expression> ParseCondition(std::string_view text);
// For a condition that is asked of many steps: it is parsed once, and kept. Null if it is not
// valid.
const Expression* FindCondition(const std::string& text);
// Also takes a number or a word, such as `h * w`.
absl::StatusOr<Expression> ParseTerm(std::string_view text);

bool Holds(const Expression& condition, const StepView& step);
// Of that step; or of an earlier one whose call is invalid, since the case ends there.
bool HoldsAt(const Expression& condition, const Case& c, size_t step);
bool HoldsAtEnd(const Expression& condition, const Case& c);
MaybeValue Evaluate(const Expression& term, const StepView& step);

}  // namespace tilefuzz
