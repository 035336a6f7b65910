// A target's supported calls: the valid calls that it must not refuse.
#pragma once

#include <map>
#include <string>

#include "features/conditions.h"

namespace tilefuzz {

class Domain {
 public:
  // From an expression for each op that has limits.
  static absl::StatusOr<Domain> Parse(const std::map<std::string, std::string, std::less<>>& texts);

  bool unlimited() const { return limits_.empty(); }
  // Null if the op has none.
  const Expression* LimitsOf(std::string_view op) const;
  bool Contains(const StepView& step) const;

 private:
  std::map<std::string, Expression, std::less<>> limits_;
};

}  // namespace tilefuzz
