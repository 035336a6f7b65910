// The condition language of --where and of a target's domain. docs/expressions.md describes it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/draw.h"
#include "core/status.h"
#include "generators/step_view.h"

namespace tilefuzz {

// Immutable, cheap to copy, and safe to share between threads.
class Expression {
 public:
  // The error gives the column, and suggests a word for a misspelt one.
  static absl::StatusOr<Expression> Parse(std::string_view text);

  bool Holds(const StepView& step) const;
  const std::string& text() const;

  // The operands of the outermost &&, or else the expression itself.
  std::vector<Expression> Clauses() const;
  // One for each clause that speaks of a single feature, under the name that it has in the text.
  std::vector<Pin> Pins() const;

  struct Node;

 private:
  explicit Expression(std::shared_ptr<const Node> root) : root_(std::move(root)) {}

  std::shared_ptr<const Node> root_;
};

}  // namespace tilefuzz
