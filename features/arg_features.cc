#include "features/arg_features.h"

#include <algorithm>
#include <map>

namespace tilefuzz {
namespace {

ValueKind KindOf(ArgKind kind) {
  switch (kind) {
    case ArgKind::kBool:
      return ValueKind::kCondition;
    case ArgKind::kInt:
    case ArgKind::kAxis:
    case ArgKind::kNewAxis:
      return ValueKind::kWhole;
    case ArgKind::kNumber:
      return ValueKind::kReal;
    case ArgKind::kWord:
      return ValueKind::kWord;
    default:
      return ValueKind::kList;
  }
}

// An axis that is out of range stays as it was written.
double Normalised(const TracedStep& step, std::string_view name, int64_t number) {
  const auto arg = std::ranges::find(step.op->args, name, &ArgSpec::name);
  const bool is_new = arg->kind == ArgKind::kNewAxis;
  if (is_new || arg->kind == ArgKind::kAxis || arg->kind == ArgKind::kAxes) {
    const absl::StatusOr<int> axis = Axis(number, step.call.shape(0).rank() + (is_new ? 1 : 0));
    if (axis.ok()) return *axis;
  }
  return static_cast<double>(number);
}

// A number counts as a list of one, and pairs are laid end to end.
MaybeList ReadList(const TracedStep& step, std::string_view name) {
  if (!step.call.args.Has(name)) return std::nullopt;
  const ArgValue& value = step.call.args.Value(name);
  std::vector<double> list;
  if (const auto* number = std::get_if<int64_t>(&value)) {
    list.push_back(Normalised(step, name, *number));
  } else if (const auto* dims = std::get_if<Dims>(&value)) {
    for (const int64_t entry : *dims) list.push_back(Normalised(step, name, entry));
  } else if (const auto* pairs = std::get_if<Pairs>(&value)) {
    for (const auto& pair : *pairs) list.insert(list.end(), pair.begin(), pair.end());
  } else {
    return std::nullopt;
  }
  return list;
}

// As in a case file, a number stands for a list of that number.
MaybeValue ReadValue(const TracedStep& step, std::string_view name) {
  if (!step.call.args.Has(name)) return std::nullopt;
  const ArgValue& value = step.call.args.Value(name);
  if (const auto* flag = std::get_if<bool>(&value)) return ValueOf(*flag);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* word = std::get_if<std::string>(&value)) return std::string_view(*word);
  const std::vector<double> list = *ReadList(step, name);
  if (list.empty() || std::ranges::count(list, list[0]) != std::ssize(list)) return std::nullopt;
  return list[0];
}

// Ops that share an argument's name share its feature.
void AddUse(Feature& feature, const OpSpec& op, const ArgSpec& arg) {
  const ValueKind kind = KindOf(arg.kind);
  const bool is_first = feature.name.empty();
  feature.name = Cat("args.", arg.name);
  feature.summary += Cat(is_first ? "An argument of " : ", ", op.name);
  if (is_first || feature.type.kind == ValueKind::kList || kind == ValueKind::kReal) {
    feature.type.kind = kind;
  }
  for (const std::string_view word : arg.words) {
    if (std::ranges::count(feature.type.words, word) == 0) feature.type.words.push_back(word);
  }
  const std::string_view name = arg.name;
  if (kind == ValueKind::kList) {
    feature.list = [name](const StepView& step) { return ReadList(step.traced, name); };
  } else {
    feature.value = [name](const StepView& step) { return ReadValue(step.traced, name); };
  }
}

}  // namespace

std::vector<Feature> ArgFeatures() {
  std::map<std::string_view, Feature> by_name;
  for (const OpSpec& op : AllOps()) {
    for (const ArgSpec& arg : op.args) AddUse(by_name[arg.name], op, arg);
  }
  std::vector<Feature> features;
  features.reserve(by_name.size());
  for (auto& [name, feature] : by_name) features.push_back(std::move(feature));
  return features;
}

}  // namespace tilefuzz
