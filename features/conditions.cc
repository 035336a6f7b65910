#include "features/conditions.h"

#include <algorithm>

namespace tilefuzz {
namespace {

std::span<const Variable> FeaturesAsVariables() {
  static const std::vector<Variable> variables = [] {
    std::vector<Variable> all;
    for (const Feature& feature : AllFeatures()) {
      all.push_back({feature.name, feature.type, feature.list != nullptr, all.size()});
    }
    return all;
  }();
  return variables;
}

class StepValues : public Values {
 public:
  explicit StepValues(const StepView& step) : step_(step) {}

  MaybeValue Value(const Variable& x) const override { return features_[x.id].value(step_); }
  MaybeList List(const Variable& x) const override { return features_[x.id].list(step_); }

 private:
  const StepView& step_;
  const std::vector<Feature>& features_ = AllFeatures();
};

}  // namespace

absl::StatusOr<Expression> ParseCondition(std::string_view text) {
  return Expression::Parse(text, FeaturesAsVariables(), /*is_condition=*/true);
}

absl::StatusOr<Expression> ParseTerm(std::string_view text) {
  return Expression::Parse(text, FeaturesAsVariables(), /*is_condition=*/false);
}

bool Holds(const Expression& condition, const StepView& step) {
  return condition.Holds(StepValues(step));
}

bool HoldsAt(const Expression& condition, const Case& c, size_t step) {
  const std::vector<TracedStep> traced = Trace(c);
  const size_t index = std::min(step, traced.size() - 1);
  return Holds(condition, {c, index, traced[index]});
}

bool HoldsAtEnd(const Expression& condition, const Case& c) {
  return HoldsAt(condition, c, c.steps.size() - 1);
}

MaybeValue Evaluate(const Expression& term, const StepView& step) {
  return term.Value(StepValues(step));
}

}  // namespace tilefuzz
