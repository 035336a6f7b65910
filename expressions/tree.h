// A parsed expression, and the parser and type rules that make one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "expressions/expression.h"

namespace tilefuzz {

enum class Operation : uint8_t {
  kConstant,
  kFeature,
  kList,
  kIndex,
  kLen,
  kHas,
  kNot,
  kNegate,
  kMultiply,
  kDivide,
  kRemainder,
  kAdd,
  kSubtract,
  kMin,
  kMax,
  kCeilDiv,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIn,
  kEqual,
  kNotEqual,
  kAnd,  // These two take any number of operands.
  kOr,
};

struct Expression::Node {
  Operation operation = Operation::kConstant;
  std::vector<Node> operands;
  ValueType type;
  FeatureValue constant;
  const Variable* feature = nullptr;
  std::string text;
  size_t offset = 0;  // Of `text` in the whole expression.
  int height = 1;

  bool is_list() const {
    return type.kind == ValueKind::kList || (feature != nullptr && feature->can_be_list);
  }
};

// These throw an ExpressionError.
Expression::Node ParseTree(std::string_view text, std::span<const Variable> variables);
// The type of an operation's result, if its operands suit it.
ValueType CheckOperands(const Expression::Node& node);
void RequireCondition(const Expression::Node& node);

}  // namespace tilefuzz
