// From text to a tree, by precedence climbing. Every name is resolved here, once.
#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "core/spelling.h"
#include "expressions/tokens.h"
#include "expressions/tree.h"

namespace tilefuzz {
namespace {

using Node = Expression::Node;

constexpr size_t kMaxLength = 1 << 16;
// Parsing and evaluating recurse, so this bounds their stacks.
constexpr int kMaxNesting = 200;

struct Infix {
  std::string_view symbol;
  Operation operation;
  int precedence;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"||", Operation::kOr, 1},
    {"&&", Operation::kAnd, 2},
    {"==", Operation::kEqual, 3},
    {"!=", Operation::kNotEqual, 3},
    {"<", Operation::kLess, 4},
    {"<=", Operation::kLessOrEqual, 4},
    {">", Operation::kGreater, 4},
    {">=", Operation::kGreaterOrEqual, 4},
    {"in", Operation::kIn, 4},
    {"+", Operation::kAdd, 5},
    {"-", Operation::kSubtract, 5},
    {"*", Operation::kMultiply, 6},
    {"/", Operation::kDivide, 6},
    {"%", Operation::kRemainder, 6},
});

struct NamedConstant {
  std::string_view name;
  ValueKind kind;
  double value;
};

constexpr auto kNamedConstants = std::to_array<NamedConstant>({
    {"true", ValueKind::kCondition, 1},
    {"false", ValueKind::kCondition, 0},
    {"inf", ValueKind::kReal, std::numeric_limits<double>::infinity()},
    {"nan", ValueKind::kReal, std::numeric_limits<double>::quiet_NaN()},
});

Node NumberNode(const Token& token) {
  double value = 0;
  const char* const end = token.text.data() + token.text.size();
  const auto [stop, error] = std::from_chars(token.text.data(), end, value);
  if (error != std::errc() || stop != end) {
    throw ExpressionError(token.offset, "cannot read ", Quoted(token.text), " as a number");
  }
  const bool is_whole = token.text.find_first_of(".eE") == std::string_view::npos;
  return {.type = {is_whole ? ValueKind::kWhole : ValueKind::kReal}, .constant = value};
}

std::optional<Node> WordNode(std::string_view name, const ValueType& type) {
  const auto word = std::ranges::find(type.words, name);
  if (word == type.words.end()) return std::nullopt;
  return Node{.type = {ValueKind::kWord, {*word}}, .constant = *word};
}

[[noreturn]] void FailOnUnknown(const Token& token, const Variable* subject,
                                std::span<const Variable> variables) {
  if (subject != nullptr && subject->type.kind == ValueKind::kWord) {
    throw ExpressionError(token.offset, NotOneOf(token.text, subject->type.words));
  }
  std::vector<std::string_view> known = {"has", "len", "min", "max", "ceil_div"};
  for (const NamedConstant& constant : kNamedConstants) known.push_back(constant.name);
  for (const Variable& feature : variables) {
    known.emplace_back(feature.name);
    known.insert(known.end(), feature.type.words.begin(), feature.type.words.end());
  }
  const std::string suggestion = DidYouMean(token.text.substr(0, 60), known);
  throw ExpressionError(token.offset, "unknown word ", Quoted(token.text),
                        suggestion.empty() ? "; see `tilefuzz list features`" : suggestion);
}

// The words of the feature being compared come first, since `layout` is a feature and a family.
Node NameNode(const Token& token, const Variable* subject, std::span<const Variable> variables) {
  if (subject != nullptr) {
    if (auto word = WordNode(token.text, subject->type)) return *std::move(word);
  }
  if (const auto feature = std::ranges::find(variables, token.text, &Variable::name);
      feature != variables.end()) {
    return {.operation = Operation::kFeature, .type = feature->type, .feature = &*feature};
  }
  for (const NamedConstant& constant : kNamedConstants) {
    if (constant.name == token.text) return {.type = {constant.kind}, .constant = constant.value};
  }
  for (const Variable& feature : variables) {
    if (auto word = WordNode(token.text, feature.type)) return *std::move(word);
  }
  FailOnUnknown(token, subject, variables);
}

// `subject` is the feature on the left of the operator whose right side is being parsed, if any.
class Parser {
 public:
  Parser(std::string_view text, std::span<const Variable> variables)
      : text_(text), variables_(variables), tokens_(Tokenize(text)) {}

  Node ParseAll() {
    Node root = ParseInfixes(0, nullptr);
    if (Peek().kind != Token::Kind::kEnd) FailExpecting("an operator such as && or ==");
    return root;
  }

 private:
  const Token& Peek() const { return tokens_[next_]; }

  bool Accept(std::string_view text) {
    if (Peek().text != text) return false;
    ++next_;
    return true;
  }

  bool AcceptFunction(std::string_view name) {
    return Peek().text == name && tokens_[next_ + 1].text == "(" && Accept(name) && Accept("(");
  }

  void Expect(std::string_view text) {
    if (!Accept(text)) FailExpecting(Quoted(text));
  }

  [[noreturn]] void FailExpecting(std::string_view wanted) const {
    const bool at_end = Peek().kind == Token::Kind::kEnd;
    throw ExpressionError(Peek().offset, "expected ", wanted, ", found ",
                          at_end ? "the end" : Quoted(Peek().text));
  }

  void CheckNesting(int levels) const {
    if (levels <= kMaxNesting) return;
    throw ExpressionError(Peek().offset, "nested deeper than the limit of ", kMaxNesting);
  }

  // Gives the node its text, which runs from `start` to the last token taken, and its type.
  Node Finish(Node node, size_t start) const {
    const Token& last = tokens_[next_ - 1];
    node.text = text_.substr(start, last.offset + last.text.size() - start);
    node.offset = start;
    for (const Node& operand : node.operands) {
      node.height = std::max(node.height, operand.height + 1);
    }
    CheckNesting(node.height);
    node.type = CheckOperands(node);
    return node;
  }

  static Node Apply(Operation operation, Node first) {
    Node node = {operation};
    node.operands.push_back(std::move(first));
    return node;
  }

  Node ParseInfixes(int weaker_precedence, const Variable* subject) {
    const size_t start = Peek().offset;
    Node left = ParsePrefixes(subject);
    while (true) {
      const auto* infix = std::ranges::find(kInfixes, Peek().text, &Infix::symbol);
      if (infix == kInfixes.end() || infix->precedence <= weaker_precedence) return left;
      const bool chains = infix->operation == Operation::kAnd || infix->operation == Operation::kOr;
      Node node = Apply(infix->operation, std::move(left));
      ++next_;
      do {
        node.operands.push_back(ParseInfixes(infix->precedence, node.operands[0].feature));
      } while (chains && Accept(infix->symbol));
      left = Finish(std::move(node), start);
    }
  }

  Node ParsePrefixes(const Variable* subject) {
    const size_t start = Peek().offset;
    CheckNesting(++depth_);
    Node node;
    if (Accept("!")) {
      node = Finish(Apply(Operation::kNot, ParsePrefixes(nullptr)), start);
    } else if (Accept("-")) {
      node = Finish(Apply(Operation::kNegate, ParsePrefixes(nullptr)), start);
    } else {
      node = Finish(ParseOperand(subject), start);
      if (Accept("[")) node = Finish(ParseIndex(std::move(node)), start);
    }
    --depth_;
    return node;
  }

  Node ParseOperand(const Variable* subject) {
    if (Accept("(")) return ParseUpTo(")");
    if (Accept("[")) return ParseList(subject);
    if (Accept("has")) return ParseCall(Operation::kHas);
    if (Accept("len")) return ParseCall(Operation::kLen);
    // `min` and `max` are also the names of ops.
    if (AcceptFunction("min")) return ParseTwoArguments(Operation::kMin);
    if (AcceptFunction("max")) return ParseTwoArguments(Operation::kMax);
    if (AcceptFunction("ceil_div")) return ParseTwoArguments(Operation::kCeilDiv);
    if (Peek().kind == Token::Kind::kNumber) return NumberNode(tokens_[next_++]);
    if (Peek().kind == Token::Kind::kName) return NameNode(tokens_[next_++], subject, variables_);
    FailExpecting("a feature, a word or a number");
  }

  Node ParseUpTo(std::string_view closing) {
    Node node = ParseInfixes(0, nullptr);
    Expect(closing);
    return node;
  }

  Node ParseIndex(Node list) {
    Node node = Apply(Operation::kIndex, std::move(list));
    node.operands.push_back(ParseUpTo("]"));
    return node;
  }

  Node ParseCall(Operation operation) {
    Expect("(");
    return Apply(operation, ParseUpTo(")"));
  }

  Node ParseTwoArguments(Operation operation) {
    Node node = Apply(operation, ParseUpTo(","));
    node.operands.push_back(ParseUpTo(")"));
    return node;
  }

  Node ParseList(const Variable* subject) {
    Node list = {Operation::kList};
    if (Accept("]")) return list;
    do {
      list.operands.push_back(ParseInfixes(0, subject));
    } while (Accept(","));
    Expect("]");
    return list;
  }

  std::string_view text_;
  std::span<const Variable> variables_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

Node ParseTree(std::string_view text, std::span<const Variable> variables) {
  if (text.size() > kMaxLength) {
    throw ExpressionError(kMaxLength, "longer than the limit of ", kMaxLength, " characters");
  }
  return Parser(text, variables).ParseAll();
}

}  // namespace tilefuzz
