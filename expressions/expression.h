// The condition language of --where and of a target's domain. docs/expressions.md describes it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/status.h"
#include "features/features.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

enum class Operation : uint8_t;

// Immutable, cheap to copy, and safe to share between threads.
class Expression {
 public:
  // The error gives the column, and suggests a word for a misspelt one.
  static absl::StatusOr<Expression> Parse(std::string_view text);
  // The same for a number or a word, such as `h * w`, as well as for a condition.
  static absl::StatusOr<Expression> ParseTerm(std::string_view text);

  bool Holds(const StepView& step) const;
  // Of that step; or of an earlier one whose call is invalid, since the case ends there.
  bool HoldsAt(const Case& c, size_t step) const;
  bool HoldsAtEnd(const Case& c) const { return HoldsAt(c, c.steps.size() - 1); }
  MaybeValue Value(const StepView& step) const;
  const ValueType& type() const;
  const std::string& text() const;

  // The operands of the outermost &&, or else the expression itself.
  std::vector<Expression> Clauses() const;
  // Likewise of ||.
  std::vector<Expression> Branches() const;
  // Those that it speaks of, as they are written.
  std::vector<std::string> Features() const;
  // The sizes that it names.
  std::vector<int64_t> Numbers() const;
  // One for each clause that speaks of a single feature, under the name that it has in the text.
  std::vector<Pin> Pins() const;

  struct Node;

 private:
  explicit Expression(std::shared_ptr<const Node> root) : root_(std::move(root)) {}

  static absl::StatusOr<Expression> Parse(std::string_view text, bool is_condition);
  std::vector<Expression> OperandsOf(Operation chain) const;

  std::shared_ptr<const Node> root_;
};

}  // namespace tilefuzz
