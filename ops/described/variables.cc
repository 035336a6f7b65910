#include "ops/described/variables.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "absl/strings/str_replace.h"
#include "core/case/limits.h"

namespace tilefuzz::described {
namespace {

// A value of the type that the variable has.
ArgValue ExampleOf(const VariableDescription& variable) {
  if (variable.role == VariableDescription::Role::kDims) return Dims();
  if (variable.range.kind == Range::Kind::kChoice) return variable.range.choices[0];
  return variable.range.kind == Range::Kind::kReal ? ArgValue(0.0) : ArgValue(int64_t{0});
}

ValueType TypeOfVariable(const VariableDescription& variable) {
  const ArgValue example = ExampleOf(variable);
  if (std::holds_alternative<Dims>(example)) return {ValueKind::kList};
  if (std::holds_alternative<bool>(example)) return {ValueKind::kCondition};
  if (std::holds_alternative<double>(example)) return {ValueKind::kReal};
  if (std::holds_alternative<int64_t>(example)) return {ValueKind::kWhole};
  ValueType type = {ValueKind::kWord};
  for (const ArgValue& word : variable.range.choices)
    type.words.emplace_back(std::get<std::string>(word));
  return type;
}

}  // namespace

absl::StatusOr<std::unique_ptr<const Variables>> Variables::Parse(
    std::span<const VariableDescription> own, std::span<const Variable> outer) {
  auto variables = std::make_unique<Variables>();
  for (const VariableDescription& variable : own) variables->own_.push_back({variable});
  for (const ParsedVariable& variable : variables->own_) {
    const ValueType type = TypeOfVariable(variable);
    variables->names_.push_back({variable.name, type, type.kind == ValueKind::kList});
  }
  variables->names_.insert(variables->names_.end(), outer.begin(), outer.end());
  for (ParsedVariable& variable : variables->own_) {
    RETURN_IF_ERROR(Within(variable.name, variables->ParseRange(variable)));
  }
  RETURN_IF_ERROR(variables->Order());
  return variables;
}

absl::Status Variables::ParseRange(ParsedVariable& variable) const {
  const Range& range = variable.range;
  const ValueKind kind = range.kind == Range::Kind::kReal ? ValueKind::kReal : ValueKind::kWhole;
  for (const auto& [text, parsed] :
       {std::pair(&range.low, &variable.low), std::pair(&range.high, &variable.high),
        std::pair(&range.multiple_of, &variable.multiple_of),
        std::pair(&range.divides, &variable.divides)}) {
    ASSIGN_OR_RETURN(*parsed, ParseExpression(*text, kind));
    if (*parsed) std::ranges::copy(UsedBy(**parsed), std::back_inserter(variable.needs));
  }
  return absl::OkStatus();
}

absl::Status Variables::Order() {
  std::vector<std::string_view> path;
  const std::function<absl::Status(size_t)> visit = [&](size_t i) -> absl::Status {
    if (std::ranges::count(order_, i) > 0) return absl::OkStatus();
    const std::string& name = own_[i].name;
    if (const auto start = std::ranges::find(path, name); start != path.end()) {
      return Invalid("ranges depend on each other: ", Join(std::span(start, path.end()), " needs "),
                     " needs ", name);
    }
    path.emplace_back(name);
    for (const size_t needed : own_[i].needs) RETURN_IF_ERROR(visit(needed));
    path.pop_back();
    order_.push_back(i);
    return absl::OkStatus();
  };
  for (size_t i = 0; i < size(); ++i) RETURN_IF_ERROR(visit(i));
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Expression>> Variables::ParseExpression(const std::string& text,
                                                                     ValueKind wanted) const {
  if (text.empty()) return std::nullopt;
  absl::StatusOr<Expression> parsed =
      Expression::Parse(text, names_, wanted == ValueKind::kCondition);
  if (!parsed.ok()) {
    std::string why = MessageOf(parsed.status());
    if (names_.size() == size()) {
      absl::StrReplaceAll({{"see `tilefuzz list features`",
                            "a name is an argument, or a size in the shape of an input"}},
                          &why);
    }
    return Invalid("`", text, "`: ", why);
  }
  const ValueKind kind = parsed->type().kind;
  if (kind != wanted && (kind != ValueKind::kWhole || wanted != ValueKind::kReal))
    return Invalid("`", text, "` is not a ", wanted == ValueKind::kWhole ? "whole " : "", "number");
  return *std::move(parsed);
}

std::optional<size_t> Variables::Find(std::string_view name) const {
  const auto found = std::ranges::find(own_, name, &ParsedVariable::name);
  return found == own_.end() ? std::nullopt : std::optional<size_t>(found - own_.begin());
}

std::optional<size_t> Variables::IndexOf(const Variable& variable) const {
  const size_t index = &variable - names_.data();
  return index < size() ? std::optional(index) : std::nullopt;
}

std::vector<size_t> Variables::UsedBy(const Expression& expression) const {
  std::vector<size_t> used;
  for (const Variable* variable : expression.Variables()) {
    const std::optional<size_t> index = IndexOf(*variable);
    if (index && std::ranges::count(used, *index) == 0) used.push_back(*index);
  }
  return used;
}

std::optional<double> Assignment::Number(const Expression& expression) const {
  const MaybeValue value = expression.Value(*this);
  const double* number = value ? std::get_if<double>(&*value) : nullptr;
  return number != nullptr && std::isfinite(*number) ? std::optional(*number) : std::nullopt;
}

std::optional<int64_t> Assignment::Whole(const Expression& expression) const {
  const std::optional<double> number = Number(expression);
  if (!number || std::abs(*number) > kMaxElements) return std::nullopt;
  return static_cast<int64_t>(*number);
}

void Assignment::ReadArguments(const Args& args) {
  for (size_t i = 0; i < values_.size(); ++i) {
    const ParsedVariable& variable = (*variables_)[i];
    if (!variable.is_argument() || !args.Has(variable.argument)) continue;
    const ArgValue& value = args.Value(variable.argument);
    if (const Dims* list = std::get_if<Dims>(&value); list != nullptr && variable.entry) {
      if (*variable.entry < list->size()) values_[i] = (*list)[*variable.entry];
    } else if (!variable.entry && value.index() == ExampleOf(variable).index()) {
      values_[i] = value;
    }
  }
}

void Assignment::WriteArguments(Args& args) const {
  for (size_t i = 0; i < values_.size(); ++i) {
    const ParsedVariable& variable = (*variables_)[i];
    if (!variable.is_argument() || !Has(i)) continue;
    if (!variable.entry) {
      args.Set(variable.argument, values_[i]);
      continue;
    }
    Dims list = *variable.entry == 0 ? Dims() : args.List(variable.argument);
    list.push_back(std::get<int64_t>(values_[i]));
    args.Set(variable.argument, list);
  }
}

MaybeValue Assignment::Value(const Variable& variable) const {
  const std::optional<size_t> index = variables_->IndexOf(variable);
  if (!index) return outer_->Value(variable);
  const ArgValue& value = values_[*index];
  if (const auto* whole = std::get_if<int64_t>(&value)) return ValueOf(*whole);
  if (const auto* flag = std::get_if<bool>(&value)) return ValueOf(*flag);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* word = std::get_if<std::string>(&value)) return std::string_view(*word);
  return std::nullopt;
}

MaybeList Assignment::List(const Variable& variable) const {
  const std::optional<size_t> index = variables_->IndexOf(variable);
  if (!index) return outer_->List(variable);
  const Dims* dims = std::get_if<Dims>(&values_[*index]);
  if (dims == nullptr) return std::nullopt;
  return std::vector<double>(dims->begin(), dims->end());
}

}  // namespace tilefuzz::described
