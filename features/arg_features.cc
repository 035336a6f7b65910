#include "features/arg_features.h"

#include <algorithm>
#include <map>

#include "core/derived.h"
#include "ops/described/calls.h"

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
  if (arg == step.op->args.end()) return static_cast<double>(number);
  const bool is_new = arg->kind == ArgKind::kNewAxis;
  if (is_new || arg->kind == ArgKind::kAxis || arg->kind == ArgKind::kAxes) {
    const absl::StatusOr<int> axis = Axis(number, step.call.shape(0).rank() + (is_new ? 1 : 0));
    if (axis.ok()) return *axis;
  }
  return static_cast<double>(number);
}

// As in a case file, a number stands for a list of that number.
MaybeValue ReadValue(const TracedStep& step, std::string_view name) {
  if (!step.call.args.Has(name)) return std::nullopt;
  const ArgValue& value = step.call.args.Value(name);
  if (const auto* flag = std::get_if<bool>(&value)) return ValueOf(*flag);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* word = std::get_if<std::string>(&value)) return std::string_view(*word);
  const std::vector<double> list = *ListArgument(step, name);
  if (list.empty() || std::ranges::count(list, list[0]) != std::ssize(list)) return std::nullopt;
  return list[0];
}

// Hundreds of shipped ops have some of these.
void AddToSummary(Feature& feature, std::string_view opening, const OpSpec& op) {
  constexpr size_t kLongestList = 160;
  constexpr std::string_view kMore = ", ...";
  std::string& summary = feature.summary;
  if (summary.size() < kLongestList) {
    summary += Cat(summary.empty() ? opening : ", ", op.name);
  } else if (!summary.ends_with(kMore)) {
    summary += kMore;
  }
}

// Ops that share an argument's name share its feature.
void AddUse(Feature& feature, const OpSpec& op, const ArgSpec& arg) {
  const ValueKind kind = KindOf(arg.kind);
  const bool is_first = feature.summary.empty();
  AddToSummary(feature, "An argument of ", op);
  // Conditions that were written for the built-in ops keep their meaning.
  if (is_first || feature.type.kind == ValueKind::kList ||
      (kind == ValueKind::kReal && op.built_in)) {
    feature.type.kind = kind;
  }
  for (const std::string_view word : arg.words) {
    if (std::ranges::count(feature.type.words, word) == 0) feature.type.words.push_back(word);
  }
  const std::string_view name = arg.name;
  if (kind == ValueKind::kList) {
    feature.list = [name](const StepView& step) { return ListArgument(step.traced, name); };
  } else {
    feature.value = [name](const StepView& step) { return ReadValue(step.traced, name); };
  }
}

// Numbers and lists of them can stand for each other.
bool AreOfOneType(ArgKind a, ArgKind b) {
  const auto is_numeric = [](ArgKind x) { return x != ArgKind::kBool && x != ArgKind::kWord; };
  return a == b || (is_numeric(a) && is_numeric(b));
}

MaybeValue ReadSize(const TracedStep& step, std::string_view name) {
  const described::Op* op = step.op->description.get();
  const std::optional<size_t> size = op != nullptr ? op->variables->Find(name) : std::nullopt;
  if (!size || (*op->variables)[*size].role != described::VariableDescription::Role::kSize)
    return std::nullopt;
  return described::VariablesOf(*op, step.call).Value(op->variables->NameOf(*size));
}

std::vector<Feature> InOrder(const std::map<std::string, Feature>& by_name) {
  std::vector<Feature> features;
  features.reserve(by_name.size());
  for (const auto& [name, feature] : by_name) features.emplace_back(feature).name = name;
  return features;
}

}  // namespace

MaybeList ListArgument(const TracedStep& step, std::string_view name) {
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

std::string FeatureOfArgument(const OpSpec& op, const ArgSpec& arg) {
  using Kinds = std::map<std::string_view, ArgKind>;
  static Derived<Kinds> derived;
  const Kinds& first_kinds = derived.Get(AllOps().data(), [](const Kinds* /*earlier*/) {
    Kinds kinds;
    for (const OpSpec& each : AllOps()) {
      for (const ArgSpec& its : each.args) kinds.emplace(its.name, its.kind);
    }
    return kinds;
  });
  const auto first = first_kinds.find(arg.name);
  const bool is_shared = first == first_kinds.end() || AreOfOneType(first->second, arg.kind);
  return is_shared ? Cat("args.", arg.name) : Cat("args.", op.name, ".", arg.name);
}

std::vector<Feature> ArgFeatures() {
  std::map<std::string, Feature> by_name;
  for (const OpSpec& op : AllOps()) {
    for (const ArgSpec& arg : op.args) AddUse(by_name[FeatureOfArgument(op, arg)], op, arg);
  }
  return InOrder(by_name);
}

std::vector<std::string> SizeFeaturesOf(const OpSpec& op) {
  std::vector<std::string> names;
  if (!op.description) return names;
  for (const described::VariableDescription& variable : op.description->text.variables) {
    if (variable.role == described::VariableDescription::Role::kSize)
      names.push_back("size." + variable.name);
  }
  return names;
}

std::vector<Feature> SizeFeatures() {
  std::map<std::string, Feature> by_name;
  for (const OpSpec& op : AllOps()) {
    for (const std::string& name : SizeFeaturesOf(op)) {
      Feature& feature = by_name[name];
      AddToSummary(feature, "A size of ", op);
      feature.value = [size = name.substr(name.find('.') + 1)](const StepView& step) {
        return ReadSize(step.traced, size);
      };
    }
  }
  return InOrder(by_name);
}

}  // namespace tilefuzz
