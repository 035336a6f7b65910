#include "expressions/expression.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "absl/strings/ascii.h"
#include "core/case/limits.h"
#include "expressions/tokens.h"
#include "expressions/tree.h"

namespace tilefuzz {
namespace {

using Node = Expression::Node;

// Unlike ==, takes nan for nan, so that `padding == nan` can be asked.
bool Same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool Same(const FeatureValue& a, const FeatureValue& b) {
  const double* const x = std::get_if<double>(&a);
  const double* const y = std::get_if<double>(&b);
  return x != nullptr && y != nullptr ? Same(*x, *y) : a == b;
}

std::optional<double> NumberIn(const FeatureValue& value) {
  const double* const number = std::get_if<double>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

std::optional<double> Calculate(const Node& node, double a, double b) {
  switch (node.operation) {
    case Operation::kAdd:
      return a + b;
    case Operation::kSubtract:
      return a - b;
    case Operation::kMultiply:
      return a * b;
    case Operation::kMin:
      return std::min(a, b);
    case Operation::kMax:
      return std::max(a, b);
    default:
      if (b == 0) return std::nullopt;
      if (node.operation == Operation::kCeilDiv) return std::ceil(a / b);
      if (node.operation == Operation::kRemainder) return std::fmod(a, b);
      return node.type.kind == ValueKind::kWhole ? std::trunc(a / b) : a / b;
  }
}

// Reads the variables or, for a pin, gives them all the one value that is being tried.
// Coverage asks dozens of conditions of every call, so only words are handled as a FeatureValue.
class Evaluator {
 public:
  explicit Evaluator(const Values& values) : values_(&values) {}
  explicit Evaluator(const MaybeValue& pinned) : pinned_(pinned) {}

  bool Holds(const Node& node) const {
    const auto holds = [this](const Node& operand) { return Holds(operand); };
    switch (node.operation) {
      case Operation::kHas:
        return Exists(node.operands[0]);
      case Operation::kNot:
        return !Holds(node.operands[0]);
      case Operation::kAnd:
        return std::ranges::all_of(node.operands, holds);
      case Operation::kOr:
        return std::ranges::any_of(node.operands, holds);
      case Operation::kIn:
        return Contains(node.operands[1], node.operands[0]);
      case Operation::kEqual:
      case Operation::kNotEqual:
        return Equal(node.operands[0], node.operands[1]) == (node.operation == Operation::kEqual);
      case Operation::kLess:
        return Compare(node, std::less());
      case Operation::kLessOrEqual:
        return Compare(node, std::less_equal());
      case Operation::kGreater:
        return Compare(node, std::greater());
      case Operation::kGreaterOrEqual:
        return Compare(node, std::greater_equal());
      default:
        return Number(node) == 1.0;
    }
  }

  MaybeValue Value(const Node& node) const {
    if (node.operation == Operation::kConstant) return node.constant;
    if (IsRead(node)) return Read(node);
    return Compute(node);
  }

 private:
  static bool IsRead(const Node& node) {
    return node.operation == Operation::kFeature || node.operation == Operation::kIndex ||
           node.operation == Operation::kLen;
  }

  [[gnu::always_inline]] std::optional<double> Number(const Node& node) const {
    if (node.operation == Operation::kConstant) return NumberIn(node.constant);
    if (!IsRead(node)) return Compute(node);
    const MaybeValue value = Read(node);
    return value ? NumberIn(*value) : std::nullopt;
  }

  MaybeValue Read(const Node& node) const {
    if (values_ == nullptr) return pinned_;
    return node.operation == Operation::kFeature ? values_->Value(*node.feature) : ReadList(node);
  }

  MaybeValue ReadList(const Node& node) const {
    const MaybeList list = List(node.operands[0]);
    if (!list) return std::nullopt;
    const auto size = static_cast<double>(list->size());
    if (node.operation == Operation::kLen) return size;
    const std::optional<double> index = Number(node.operands[1]);
    if (!index || !(*index >= -size && *index < size)) return std::nullopt;
    return (*list)[static_cast<size_t>(*index < 0 ? *index + size : *index)];
  }

  MaybeList List(const Node& node) const {
    if (node.feature != nullptr)
      return values_ != nullptr ? values_->List(*node.feature) : std::nullopt;
    std::vector<double> list;
    for (const Node& item : node.operands) {
      const std::optional<double> number = Number(item);
      if (!number) return std::nullopt;
      list.push_back(*number);
    }
    return list;
  }

  bool Exists(const Node& node) const {
    return (node.is_list() && List(node)) || (node.type.kind != ValueKind::kList && Value(node));
  }

  std::optional<double> Compute(const Node& node) const {
    if (node.type.kind == ValueKind::kCondition) return Holds(node) ? 1 : 0;
    const std::optional<double> a = Number(node.operands[0]);
    if (!a) return std::nullopt;
    if (node.operation == Operation::kNegate) return -*a;
    const std::optional<double> b = Number(node.operands[1]);
    return b ? Calculate(node, *a, *b) : std::nullopt;
  }

  template <typename Order>
  bool Compare(const Node& node, Order order) const {
    const std::optional<double> a = Number(node.operands[0]), b = Number(node.operands[1]);
    return a && b && order(*a, *b);
  }

  // Neither true nor false if a side is missing.
  std::optional<bool> Equal(const Node& a, const Node& b) const {
    if (a.is_list() && b.is_list()) {
      const MaybeList left = List(a);
      const MaybeList right = List(b);
      return left && right ? std::optional(*left == *right) : std::nullopt;
    }
    return a.type.kind == ValueKind::kWord ? Equal(a, Value(a), b, Value(b))
                                           : Equal(a, Number(a), b, Number(b));
  }

  template <typename T>
  std::optional<bool> Equal(const Node& a, const std::optional<T>& left, const Node& b,
                            const std::optional<T>& right) const {
    if (left && right) return Same(*left, *right);
    // A stride of [1, 2] is no one number, yet it is there, and differs from 1.
    return (left || Exists(a)) && (right || Exists(b)) ? std::optional(false) : std::nullopt;
  }

  bool Contains(const Node& list, const Node& member) const {
    const MaybeValue value = Value(member);
    if (!value) return false;
    const auto matches = [&](const MaybeValue& item) { return item && Same(*item, *value); };
    if (list.feature == nullptr) {
      return std::ranges::any_of(list.operands, matches,
                                 [this](const Node& n) { return Value(n); });
    }
    const MaybeList items = List(list);
    return items && std::ranges::any_of(*items, matches);
  }

  const Values* values_ = nullptr;
  MaybeValue pinned_;
};

bool IsConstant(const Node& node) {
  return node.feature == nullptr && std::ranges::all_of(node.operands, IsConstant);
}

void AddVariables(const Node& node, std::vector<const Variable*>& variables) {
  if (node.feature != nullptr) variables.push_back(node.feature);
  for (const Node& operand : node.operands) AddVariables(operand, variables);
}

// What a clause speaks of.
struct Mentions {
  std::set<std::string> features;
  bool needs_list = false;  // It may read a whole list, which no single value can stand for.
  std::vector<int64_t> numbers;

  void Add(const Node& node, bool as_list = false) {
    if (node.operation == Operation::kFeature) {
      features.insert(node.feature->name);
      needs_list |= as_list && node.is_list();
    } else if (node.operation == Operation::kIndex || node.operation == Operation::kLen) {
      features.insert(node.text);
      needs_list |= node.operation == Operation::kIndex && !IsConstant(node.operands[1]);
    } else if (node.type.kind == ValueKind::kWhole || node.type.kind == ValueKind::kReal) {
      IsConstant(node) ? AddNumber(node) : AddOperands(node);
    } else {
      AddOperands(node);
    }
  }

  void AddOperands(const Node& node) {
    const bool all_lists = std::ranges::all_of(node.operands, &Node::is_list);
    for (const Node& operand : node.operands) {
      Add(operand,
          all_lists || (node.operation == Operation::kIn && &operand == &node.operands[1]));
    }
  }

  void AddNumber(const Node& node) {
    const MaybeValue value = Evaluator(std::nullopt).Value(node);
    const double number = value ? std::get<double>(*value) : -1;
    if (number >= 0 && number <= kMaxElements) numbers.push_back(static_cast<int64_t>(number));
  }
};

}  // namespace

absl::StatusOr<Expression> Expression::Parse(std::string_view text,
                                             std::span<const Variable> variables,
                                             bool is_condition) {
  try {
    Node root = ParseTree(text, variables);
    if (is_condition) RequireCondition(root);
    root.text = text;
    return Expression(std::make_shared<const Node>(std::move(root)));
  } catch (const ExpressionError& error) {
    return Invalid(error.what());
  }
}

bool Expression::Holds(const Values& values) const { return Evaluator(values).Holds(*root_); }

MaybeValue Expression::Value(const Values& values) const { return Evaluator(values).Value(*root_); }

const ValueType& Expression::type() const { return root_->type; }

bool Expression::IsName(std::string_view text) {
  const auto is_letter = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return !text.empty() && !absl::ascii_isdigit(text[0]) && std::ranges::all_of(text, is_letter);
}

const std::string& Expression::text() const { return root_->text; }

std::vector<Expression> Expression::OperandsOf(Operation chain) const {
  if (root_->operation != chain) return {*this};
  std::vector<Expression> operands;
  for (const Node& operand : root_->operands) {
    const std::vector<Expression> inner = Expression({root_, &operand}).OperandsOf(chain);
    operands.insert(operands.end(), inner.begin(), inner.end());
  }
  return operands;
}

std::vector<Expression> Expression::Clauses() const { return OperandsOf(Operation::kAnd); }

std::vector<Expression> Expression::Branches() const { return OperandsOf(Operation::kOr); }

std::vector<std::string> Expression::Features() const {
  Mentions mentions;
  mentions.Add(*root_);
  return {mentions.features.begin(), mentions.features.end()};
}

std::vector<const Variable*> Expression::Variables() const {
  std::vector<const Variable*> variables;
  AddVariables(*root_, variables);
  return variables;
}

std::vector<int64_t> Expression::Numbers() const {
  Mentions mentions;
  mentions.Add(*root_);
  return mentions.numbers;
}

std::vector<Pin> Expression::Pins() const {
  std::vector<Pin> pins;
  for (const Expression& clause : Clauses()) {
    Mentions mentions;
    mentions.Add(*clause.root_);
    if (mentions.features.size() != 1 || mentions.needs_list) continue;
    // A pin also asks for its feature to be there, which `!has(out.dtype)` must not.
    if (Evaluator(std::nullopt).Holds(*clause.root_)) continue;
    const auto accepts = [root = clause.root_](const FeatureValue& value) {
      return Evaluator(value).Holds(*root);
    };
    pins.push_back({*mentions.features.begin(), accepts, std::move(mentions.numbers)});
  }
  return pins;
}

}  // namespace tilefuzz
