#include "ops/described/read_variables.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "core/case/limits.h"
#include "expressions/expression.h"

namespace tilefuzz::described {
namespace {

constexpr size_t kLongestName = 100;
constexpr size_t kMostChoices = 256;
constexpr size_t kMostVariables = 64;

enum class VariableKind : uint8_t { kInt, kReal, kChoice, kList, kAxis, kSize, kDims };

constexpr std::array<std::string_view, 7> EnumNames(VariableKind) {
  return {"int", "real", "choice", "list", "axis", "size", "dims"};
}

ArgValue ReadValueOfKind(const Field& field, ArgKind kind) {
  if (kind == ArgKind::kBool) return field.Bool();
  if (kind == ArgKind::kNumber) return field.Number();
  if (kind == ArgKind::kWord) return ReadName(field);
  if (kind != ArgKind::kList) return field.Integer(-kMaxDim, kMaxDim);
  Dims list;
  for (const Field& item : field.Items(1, kMaxRank))
    list.push_back(item.Integer(-kMaxDim, kMaxDim));
  return list;
}

Range ReadLimits(const Field& field, Range::Kind kind, bool needs_ends) {
  Range range = {kind, ReadExpression(field["low"]), ReadExpression(field["high"]),
                 ReadExpression(field["multiple_of"]), ReadExpression(field["divides"])};
  if (needs_ends && (range.low.empty() || (range.high.empty() && range.divides.empty())))
    field.Fail("needs a lowest and a highest value");
  return range;
}

Range ReadChoices(const Field& field, ArgumentDescription& argument) {
  const std::vector<Field> items = field.Items(1, kMostChoices);
  const auto is_real = [](const Field& item) { return item.json().is_number_float(); };
  argument.kind = items[0].is_bool()                    ? ArgKind::kBool
                  : items[0].is_string()                ? ArgKind::kWord
                  : std::ranges::any_of(items, is_real) ? ArgKind::kNumber
                                                        : ArgKind::kInt;
  Range range = {Range::Kind::kChoice};
  for (const Field& item : items) {
    range.choices.push_back(ReadValueOfKind(item, argument.kind));
    if (argument.kind == ArgKind::kWord) argument.words.push_back(item.String());
  }
  return range;
}

void ReadDefault(const Field& field, ArgumentDescription& argument) {
  if (!field.present()) return;
  const ArgValue& value = argument.fallback.emplace(ReadValueOfKind(field, argument.kind));
  if (argument.kind == ArgKind::kList && std::get<Dims>(value).size() != argument.length)
    field.Fail(Cat("needs ", argument.length, " entries"));
  if (argument.kind == ArgKind::kWord && std::ranges::count(argument.words, field.String()) == 0)
    field.Fail("is not one of the choices");
}

}  // namespace

void ReadVariable(const Field& field, const std::string& name, const std::string& prefix,
                  std::vector<VariableDescription>& variables,
                  std::vector<ArgumentDescription>& arguments) {
  using Role = VariableDescription::Role;
  field.AllowKeys({"kind", "low", "high", "multiple_of", "divides", "choices", "entries", "default",
                   "empty", "ttnn_type"});
  ArgumentDescription argument = {prefix + CheckedName(field, name)};
  const auto add = [&](const VariableDescription& variable) {
    if (std::ranges::count(variables, variable.name, &VariableDescription::name) > 0)
      field.Fail(Cat(variable.name, " is declared twice"));
    if (variables.size() == kMostVariables)
      field.Fail(Cat("is over the limit of ", kMostVariables, " variables"));
    variables.push_back(variable);
  };
  switch (field["kind"].Enum<VariableKind>()) {
    case VariableKind::kSize:
      return add({name, Role::kSize, ReadLimits(field, Range::Kind::kInt, false)});
    case VariableKind::kDims:
      return add({name, Role::kDims, ReadLimits(field, Range::Kind::kInt, false), "", std::nullopt,
                  field.Has("empty") && field["empty"].Bool()});
    case VariableKind::kAxis:
      argument.kind = ArgKind::kAxis;
      add({name, Role::kAxis, {}, argument.name});
      break;
    case VariableKind::kInt:
      add({name, Role::kArgument, ReadLimits(field, Range::Kind::kInt, true), argument.name});
      break;
    case VariableKind::kReal:
      argument.kind = ArgKind::kNumber;
      if (field.Has("multiple_of") || field.Has("divides")) field.Fail("a real has only two ends");
      add({name, Role::kArgument, ReadLimits(field, Range::Kind::kReal, true), argument.name});
      break;
    case VariableKind::kChoice:
      add({name, Role::kArgument, ReadChoices(field["choices"], argument), argument.name});
      break;
    case VariableKind::kList:
      argument.kind = ArgKind::kList;
      for (const auto& [entry, limits] : field["entries"].Members()) {
        limits.AllowKeys({"kind", "low", "high", "multiple_of", "divides"});
        if (limits["kind"].Enum<VariableKind>() != VariableKind::kInt)
          limits.Fail("a list holds whole numbers");
        add({CheckedName(limits, entry), Role::kArgument,
             ReadLimits(limits, Range::Kind::kInt, true), argument.name, argument.length++});
      }
      if (argument.length == 0 || argument.length > kMaxRank)
        field["entries"].Fail(Cat("a list has 1 to ", kMaxRank, " entries"));
      break;
  }
  ReadDefault(field["default"], argument);
  if (field.Has("ttnn_type")) argument.ttnn_type = ReadPathInTtnn(field["ttnn_type"]);
  arguments.push_back(std::move(argument));
}

std::string ReadExpression(const Field& field) {
  if (!field.present() || field.is_string()) return field.StringOr("");
  return tilefuzz::ToString(field.Number());
}

std::string CheckedName(const Field& field, const std::string& name) {
  if (!Expression::IsName(name) || name[0] == '_' || name.size() > kLongestName) {
    field.Fail(Cat('"', name.substr(0, kLongestName), "\" is not a name of up to ", kLongestName,
                   " letters, digits and underscores that starts with a letter"));
  }
  return name;
}

std::string ReadName(const Field& field) { return CheckedName(field, field.String()); }

std::string ReadPathInTtnn(const Field& field) {
  std::vector<std::string> parts = absl::StrSplit(field.String(), '.');
  if (parts.size() > 1 && parts[0] == "ttnn") parts.erase(parts.begin());
  for (const std::string& part : parts) CheckedName(field, part);
  return Join(parts, ".");
}

}  // namespace tilefuzz::described
