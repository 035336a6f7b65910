#include "features/domain.h"

namespace tilefuzz {

absl::StatusOr<Domain> Domain::Parse(const std::map<std::string, std::string, std::less<>>& texts) {
  Domain domain;
  for (const auto& [op, text] : texts) {
    if (FindOp(op) == nullptr) return Within("domain", Invalid(NotOneOf(op, OpNames())));
    absl::StatusOr<Expression> limits = ParseCondition(text);
    if (!limits.ok()) return Within(Cat("domain of ", op), limits.status());
    domain.limits_.emplace(op, *std::move(limits));
  }
  return domain;
}

const Expression* Domain::LimitsOf(std::string_view op) const {
  const auto found = limits_.find(op);
  return found == limits_.end() ? nullptr : &found->second;
}

bool Domain::Contains(const StepView& step) const {
  const Expression* limits = LimitsOf(step.traced.op->name);
  return limits == nullptr || Holds(*limits, step);
}

}  // namespace tilefuzz
