// The condition language of --where and of a target's domain. docs/expressions.md describes it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/status.h"
#include "expressions/variable.h"

namespace tilefuzz {

enum class Operation : uint8_t;

// Immutable, cheap to copy, and safe to share between threads.
class Expression {
 public:
  // The error gives the column, and suggests a word for a misspelt one. `variables` must outlive
  // the result. Unless it `is_condition`, a number or a word will do too, such as `h * w`.
  static absl::StatusOr<Expression> Parse(std::string_view text,
                                          std::span<const Variable> variables, bool is_condition);

  // Whether it is made of letters, digits and underscores, as a name in Python is.
  static bool IsName(std::string_view text);

  bool Holds(const Values& values) const;
  MaybeValue Value(const Values& values) const;
  const ValueType& type() const;
  const std::string& text() const;

  // The operands of the outermost &&, or else the expression itself.
  std::vector<Expression> Clauses() const;
  // Likewise of ||.
  std::vector<Expression> Branches() const;
  // Those that it speaks of, as they are written.
  std::vector<std::string> Features() const;
  // Each time that it names one.
  std::vector<const Variable*> Variables() const;
  // The sizes that it names.
  std::vector<int64_t> Numbers() const;
  // One for each clause that speaks of a single feature, under the name that it has in the text.
  std::vector<Pin> Pins() const;

  struct Node;

 private:
  explicit Expression(std::shared_ptr<const Node> root) : root_(std::move(root)) {}

  std::vector<Expression> OperandsOf(Operation chain) const;

  std::shared_ptr<const Node> root_;
};

}  // namespace tilefuzz
