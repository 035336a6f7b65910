#include "triage/explain/rule.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace tilefuzz {
namespace {

constexpr double kCostOfBranch = 1.0;

double Residue(double number, double modulus) {
  if (std::isnan(number) || !(modulus >= 1)) return std::numeric_limits<double>::quiet_NaN();
  return static_cast<double>(static_cast<int64_t>(number) % static_cast<int64_t>(modulus));
}

bool Compare(double left, Relation relation, double right) {
  if (std::isnan(left) || std::isnan(right)) return false;
  switch (relation) {
    case Relation::kEqual:
      return left == right;
    case Relation::kNotEqual:
      return left != right;
    case Relation::kLess:
      return left < right;
    case Relation::kLessOrEqual:
      return left <= right;
    case Relation::kGreater:
      return left > right;
    case Relation::kGreaterOrEqual:
      return left >= right;
    case Relation::kAmong:
      break;
  }
  return (static_cast<unsigned>(right) >> static_cast<unsigned>(left) & 1U) != 0;
}

// The words that the clause admits, or else those that it does not, whichever are fewer.
int WordsToName(const Clause& clause, const Term& term) {
  const int admitted = std::popcount(static_cast<unsigned>(clause.constant));
  return std::min(admitted, static_cast<int>(term.expression.type().words.size()) - admitted);
}

double CostOfNumbers(const Clause& clause, std::span<const Term> terms) {
  const Term& term = terms[clause.term];
  if (clause.other != kNoTerm) return CostOfPairing(term, terms[clause.other]) - 0.55;
  if (clause.divisor != kNoTerm) return CostOfPairing(term, terms[clause.divisor]) - 0.1;
  if (clause.modulus == 0) {
    if (term.kind() == ValueKind::kWhole && clause.constant < 0) return 0.2;
    if (clause.is_threshold()) return 0.05;
    return clause.relation == Relation::kNotEqual ? 0.15 + (clause.constant > 1 ? 0.3 : 0) : 0.04;
  }
  const bool is_usual = clause.modulus == 32 || clause.modulus == 16;
  const double odd = std::has_single_bit(static_cast<unsigned>(clause.modulus)) ? 0.3 : 0.55;
  const double residue = clause.relation == Relation::kEqual ? 0.2 : 0.5;
  return (is_usual ? 0.1 : odd) + (clause.constant != 0 || clause.is_threshold() ? residue : 0);
}

double CostOfTest(const Clause& clause, std::span<const Term> terms) {
  const Term& term = terms[clause.term];
  if (term.kind() == ValueKind::kCondition) return clause.constant == 0 ? 0.02 : 0;
  if (term.kind() != ValueKind::kWord) return CostOfNumbers(clause, terms);
  return 0.2 * std::max(WordsToName(clause, term) - 1, 0) +
         0.01 * std::popcount(static_cast<unsigned>(clause.constant));
}

std::string TextOfCondition(const std::string& text, bool holds) {
  if (holds) return text;
  return text.find(' ') == std::string::npos ? Cat("!", text) : Cat("!(", text, ")");
}

std::string TextOfWords(const Clause& clause, const Term& term) {
  std::vector<std::string_view> in;
  std::vector<std::string_view> out;
  const std::vector<std::string_view>& words = term.expression.type().words;
  for (size_t i = 0; i < words.size(); ++i) {
    (Compare(static_cast<double>(i), Relation::kAmong, clause.constant) ? in : out)
        .push_back(words[i]);
  }
  const std::string& name = term.expression.text();
  if (in.size() == 1) return Cat(name, " == ", in[0]);
  return out.size() == 1 ? Cat(name, " != ", out[0]) : Cat(name, " in [", Join(in), "]");
}

std::string TextOfNumbers(const Clause& clause, std::span<const Term> terms) {
  constexpr std::array kSigns = {" == ", " != ", " < ", " <= ", " > ", " >= "};
  std::string text = terms[clause.term].expression.text();
  const bool is_sum = text.find(" + ") != std::string::npos && !text.starts_with('(');
  if (clause.modulus != 0) text = Cat(is_sum ? Cat("(", text, ")") : text, " % ", clause.modulus);
  if (clause.divisor != kNoTerm) {
    const std::string& divisor = terms[clause.divisor].expression.text();
    text +=
        divisor.find(' ') == std::string::npos ? Cat(" % ", divisor) : Cat(" % (", divisor, ")");
  }
  text += kSigns[static_cast<size_t>(clause.relation)];
  if (clause.other != kNoTerm) return text + terms[clause.other].expression.text();
  return terms[clause.term].kind() == ValueKind::kWhole
             ? Cat(text, static_cast<int64_t>(clause.constant))
             : Cat(text, clause.constant);
}

bool Has(const Conjunction& branch, const Clause& clause) {
  return std::ranges::count(branch, clause) > 0;
}

bool IsInEveryBranch(const Rule& rule, const Clause& clause) {
  return std::ranges::all_of(rule, [&](const Conjunction& branch) { return Has(branch, clause); });
}

// Words come before numbers, and each term's lower bound before its upper.
std::vector<std::string> TextsOf(Conjunction clauses, std::span<const Term> terms) {
  std::ranges::sort(clauses, {}, [&](const Clause& clause) {
    return std::tuple(terms[clause.term].kind() != ValueKind::kWord, clause.term,
                      -static_cast<int>(clause.relation), clause);
  });
  std::vector<std::string> texts;
  for (const Clause& clause : clauses) texts.push_back(TextOf(clause, terms));
  return texts;
}

// What all branches share, and then the either-or of the rest.
std::vector<std::string> FactoredTexts(Rule rule, std::span<const Term> terms) {
  const Conjunction shared = SharedClauses(rule);
  std::vector<std::string> texts = TextsOf(shared, terms);
  std::vector<std::string> sides;
  for (Conjunction& branch : rule) {
    std::erase_if(branch, [&](const Clause& clause) { return Has(shared, clause); });
    if (branch.empty()) return texts;
    const std::string side = Join(TextsOf(branch, terms), " && ");
    sides.push_back(branch.size() == 1 ? side : Cat("(", side, ")"));
  }
  texts.push_back(Cat("(", Join(sides, " || "), ")"));
  return texts;
}

}  // namespace

double LeftSide(const Clause& clause, std::span<const double> values) {
  const double value = values[clause.term];
  if (clause.divisor != kNoTerm) return Residue(value, values[clause.divisor]);
  return clause.modulus == 0 ? value : Residue(value, clause.modulus);
}

bool Holds(const Clause& clause, std::span<const double> values) {
  const double right = clause.other == kNoTerm ? clause.constant : values[clause.other];
  return Compare(LeftSide(clause, values), clause.relation, right) != clause.negated;
}

Conjunction SharedClauses(const Rule& rule) {
  Conjunction shared = rule.front();
  std::erase_if(shared, [&](const Clause& clause) { return !IsInEveryBranch(rule, clause); });
  return shared;
}

int ConditionsIn(const Rule& rule) {
  const size_t shared = SharedClauses(rule).size();
  size_t conditions = shared;
  for (const Conjunction& branch : rule) conditions += branch.size() - shared;
  return static_cast<int>(conditions);
}

// Squared, since obscure clauses are far more numerous than plain ones.
double CostOf(const Clause& clause, std::span<const Term> terms) {
  const double cost =
      terms[clause.term].cost + (clause.negated ? 0.25 : 0) + CostOfTest(clause, terms);
  return cost * cost;
}

double CostOf(const Rule& rule, std::span<const Term> terms) {
  double cost = kCostOfBranch * static_cast<double>(rule.size());
  for (const Conjunction& branch : rule) {
    for (const Clause& clause : branch) {
      if (&branch == rule.data() || !IsInEveryBranch(rule, clause)) cost += CostOf(clause, terms);
    }
  }
  return cost;
}

std::string TextOf(const Clause& clause, std::span<const Term> terms) {
  const Term& term = terms[clause.term];
  if (term.kind() == ValueKind::kCondition) {
    return TextOfCondition(term.expression.text(), clause.constant != 0);
  }
  return TextOfCondition(
      term.kind() == ValueKind::kWord ? TextOfWords(clause, term) : TextOfNumbers(clause, terms),
      !clause.negated);
}

std::string TextOf(const Rule& rule, std::string_view op, std::span<const Term> terms) {
  std::vector<std::string> clauses = FactoredTexts(rule, terms);
  clauses.insert(clauses.begin(), Cat("op == ", op));
  return Join(clauses, " && ");
}

}  // namespace tilefuzz
