#include "features/conditions.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/derived.h"

namespace tilefuzz {

std::span<const Variable> FeaturesAsVariables() {
  static Derived<std::vector<Variable>> variables;
  const std::vector<Feature>& features = AllFeatures();
  return variables.Get(&features, [&](const auto* /*earlier*/) {
    std::vector<Variable> all;
    all.reserve(features.size());
    for (const Feature& feature : features) {
      all.push_back({feature.name, feature.type, feature.list != nullptr, &feature});
    }
    return all;
  });
}

MaybeValue FeatureValues::Value(const Variable& variable) const {
  return static_cast<const Feature*>(variable.source)->value(step_);
}

MaybeList FeatureValues::List(const Variable& variable) const {
  return static_cast<const Feature*>(variable.source)->list(step_);
}

const Expression* FindCondition(const std::string& text) {
  static std::mutex mutex;
  static auto& parsed = *new std::map<std::string, Expression>();
  const std::lock_guard lock(mutex);
  if (const auto found = parsed.find(text); found != parsed.end()) return &found->second;
  absl::StatusOr<Expression> condition = ParseCondition(text);
  return condition.ok() ? &parsed.emplace(text, *std::move(condition)).first->second : nullptr;
}

absl::StatusOr<Expression> ParseCondition(std::string_view text) {
  return Expression::Parse(text, FeaturesAsVariables(), /*is_condition=*/true);
}

absl::StatusOr<Expression> ParseTerm(std::string_view text) {
  return Expression::Parse(text, FeaturesAsVariables(), /*is_condition=*/false);
}

bool Holds(const Expression& condition, const StepView& step) {
  return condition.Holds(FeatureValues(step));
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
  return term.Value(FeatureValues(step));
}

}  // namespace tilefuzz
