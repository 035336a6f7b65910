// Which operands suit each operation, so that a condition which could never hold is an error.
#include <algorithm>

#include "expressions/tokens.h"
#include "expressions/tree.h"

namespace tilefuzz {
namespace {

using Node = Expression::Node;

bool IsNumber(const Node& node) {
  return node.type.kind == ValueKind::kWhole || node.type.kind == ValueKind::kReal;
}

std::string_view Describe(const Node& node) {
  if (IsNumber(node)) return "a number";
  if (node.type.kind == ValueKind::kCondition) return "a condition";
  return node.type.kind == ValueKind::kWord ? "a word" : "a list";
}

void Require(bool holds, const Node& node, std::string_view wanted) {
  if (holds) return;
  throw ExpressionError(node.offset, Quoted(node.text), " is ", Describe(node), ", not ", wanted);
}

void RequireNumber(const Node& node) {
  Require(IsNumber(node), node, node.is_list() ? "a number; take one entry with [0]" : "a number");
}

void RequireList(const Node& node) { Require(node.is_list(), node, "a list"); }

void RequireNumberList(const Node& node) {
  RequireList(node);
  if (node.operation == Operation::kList) std::ranges::for_each(node.operands, RequireNumber);
}

void RequireWordOf(const Node& subject, const Node& other) {
  const auto& words = subject.type.words;
  if (std::ranges::find_first_of(words, other.type.words) != words.end()) return;
  throw ExpressionError(other.offset, Quoted(subject.text),
                        " cannot be that: ", NotOneOf(other.text, words));
}

void RequireComparable(const Node& a, const Node& b) {
  const auto is_word = [](const Node& node) { return node.type.kind == ValueKind::kWord; };
  if (is_word(a) && a.feature != nullptr) return RequireWordOf(a, b);
  if (is_word(b) && b.feature != nullptr) return RequireWordOf(b, a);
  Require(a.type.kind == b.type.kind || (IsNumber(a) && IsNumber(b)), b,
          Cat(Describe(a), " like ", Quoted(a.text)));
}

void CheckEquality(const Node& a, const Node& b) {
  if (a.is_list() && !b.is_list() && IsNumber(b)) return RequireNumber(a);
  if (!a.is_list() || !b.is_list()) return RequireComparable(a, b);
  RequireNumberList(a);
  RequireNumberList(b);
}

void CheckMembership(const Node& member, const Node& list) {
  RequireList(list);
  if (list.operation != Operation::kList) return RequireNumber(member);
  Require(member.type.kind != ValueKind::kList, member, "a single value");
  for (const Node& item : list.operands) RequireComparable(member, item);
}

ValueKind CheckArithmetic(const std::vector<Node>& operands) {
  std::ranges::for_each(operands, RequireNumber);
  const auto is_real = [](const Node& node) { return node.type.kind == ValueKind::kReal; };
  return std::ranges::any_of(operands, is_real) ? ValueKind::kReal : ValueKind::kWhole;
}

void RequireListFeature(const Node& node) {
  RequireList(node);
  Require(node.feature != nullptr, node, "a feature");
}

}  // namespace

void RequireCondition(const Node& node) {
  Require(node.type.kind == ValueKind::kCondition, node, "a condition; compare it with something");
}

ValueType CheckOperands(const Node& node) {
  const std::vector<Node>& operands = node.operands;
  switch (node.operation) {
    case Operation::kConstant:
    case Operation::kFeature:
      return node.type;
    case Operation::kList:
      return {ValueKind::kList};
    case Operation::kIndex:
      RequireListFeature(operands[0]);
      Require(operands[1].type.kind == ValueKind::kWhole, operands[1], "a whole number");
      return {ValueKind::kWhole};
    case Operation::kLen:
      RequireListFeature(operands[0]);
      return {ValueKind::kWhole};
    case Operation::kNegate:
    case Operation::kMultiply:
    case Operation::kDivide:
    case Operation::kRemainder:
    case Operation::kAdd:
    case Operation::kSubtract:
    case Operation::kMin:
    case Operation::kMax:
      return {CheckArithmetic(operands)};
    case Operation::kCeilDiv:
      CheckArithmetic(operands);
      return {ValueKind::kWhole};
    case Operation::kHas:
      Require(operands[0].feature != nullptr || operands[0].operation == Operation::kIndex,
              operands[0], "a feature");
      break;
    case Operation::kLess:
    case Operation::kLessOrEqual:
    case Operation::kGreater:
    case Operation::kGreaterOrEqual:
      std::ranges::for_each(operands, RequireNumber);
      break;
    case Operation::kIn:
      CheckMembership(operands[0], operands[1]);
      break;
    case Operation::kEqual:
    case Operation::kNotEqual:
      CheckEquality(operands[0], operands[1]);
      break;
    case Operation::kNot:
    case Operation::kAnd:
    case Operation::kOr:
      std::ranges::for_each(operands, RequireCondition);
      break;
  }
  return {ValueKind::kCondition};
}

}  // namespace tilefuzz
