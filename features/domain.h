// A target's supported calls: the valid calls that it must not refuse.
#pragma once

#include <map>
#include <string>

#include "features/conditions.h"

namespace tilefuzz {

class Domain {
 public:
  // From an expression for each op that has limits. If it `is_ttnn`, the bindings of the other ops
  // say what they support.
  static absl::StatusOr<Domain> Parse(const std::map<std::string, std::string, std::less<>>& texts,
                                      bool is_ttnn = false);

  bool unlimited() const { return limits_.empty() && !is_ttnn_; }
  // Null if the op has none.
  const Expression* LimitsOf(std::string_view op) const;
  // Most cases are drawn inside. For an op of which nobody has said what TTNN supports, these are
  // the calls that it is likeliest to.
  bool Contains(const StepView& step) const;
  // The fewest of the op's limits that would have to go for the call to be inside.
  int Departures(const StepView& step) const;
  // Whether a refusal of this valid call is a finding.
  bool Promises(const StepView& step) const;

 private:
  std::map<std::string, Expression, std::less<>> limits_;
  bool is_ttnn_ = false;
};

}  // namespace tilefuzz
