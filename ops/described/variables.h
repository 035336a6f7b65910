// The variables of an op or a config, with their ranges parsed, and values for them. Each range
// depends only on variables before it in one order, so drawing and repairing need no solver.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "expressions/expression.h"
#include "ops/described/description.h"

namespace tilefuzz::described {

struct ParsedVariable : VariableDescription {
  std::optional<Expression> low;
  std::optional<Expression> high;
  std::optional<Expression> multiple_of;
  std::optional<Expression> divides;
  std::vector<size_t> needs;  // The variables that its range names.

  bool is_argument() const { return role == Role::kAxis || role == Role::kArgument; }
};

class Variables {
 public:
  // Expressions may also name `outer`, as those of a config name the features of its step.
  static absl::StatusOr<std::unique_ptr<const Variables>> Parse(
      std::span<const VariableDescription> own, std::span<const Variable> outer = {});

  // Empty text gives no expression.
  absl::StatusOr<std::optional<Expression>> ParseExpression(const std::string& text,
                                                            ValueKind wanted) const;

  size_t size() const { return own_.size(); }
  const ParsedVariable& operator[](size_t i) const { return own_[i]; }
  const Variable& NameOf(size_t i) const { return names_[i]; }
  const std::vector<size_t>& order() const { return order_; }
  std::optional<size_t> Find(std::string_view name) const;
  std::optional<size_t> IndexOf(const Variable& variable) const;
  // The own variables that it names, once each.
  std::vector<size_t> UsedBy(const Expression& expression) const;

 private:
  absl::Status ParseRange(ParsedVariable& variable) const;
  absl::Status Order();

  std::vector<ParsedVariable> own_;
  std::vector<Variable> names_;  // The own ones first. Expressions point into it.
  std::vector<size_t> order_;
};

// A value for some of the variables.
class Assignment : public Values {
 public:
  explicit Assignment(const Variables& variables, const Values* outer = nullptr)
      : variables_(&variables), outer_(outer), values_(variables.size()) {}

  const Variables& variables() const { return *variables_; }
  bool Has(size_t i) const { return values_[i].index() != 0; }
  ArgValue& operator[](size_t i) { return values_[i]; }
  const ArgValue& operator[](size_t i) const { return values_[i]; }

  // Absent if a variable in it has no value, or it divides by 0.
  std::optional<double> Number(const Expression& expression) const;
  // Also absent if it is too large for a size.
  std::optional<int64_t> Whole(const Expression& expression) const;

  // An argument that is absent or has another type leaves its variable without a value.
  void ReadArguments(const Args& args);
  void WriteArguments(Args& args) const;

  MaybeValue Value(const Variable& variable) const override;
  MaybeList List(const Variable& variable) const override;

 private:
  const Variables* variables_;
  const Values* outer_;
  absl::InlinedVector<ArgValue, 4> values_;
};

}  // namespace tilefuzz::described
