#include "generators/features.h"

#include <algorithm>

#include "generators/arg_features.h"
#include "generators/tensor_features.h"

namespace tilefuzz {
namespace {

constexpr size_t kInputsWithPrefix = 8;

ValueType FamilyNames() {
  ValueType type = {ValueKind::kWord};
  for (const OpSpec& op : AllOps()) {
    if (type.words.empty() || type.words.back() != op.family) type.words.push_back(op.family);
  }
  return type;
}

ValueType ChipNames() {
  ValueType type = {ValueKind::kWord};
  for (const Chip& chip : BuiltInChips()) type.words.emplace_back(chip.name);
  return type;
}

template <typename Part>
bool InputsAgree(const StepView& step, Part part) {
  const Call& call = step.traced.call;
  return std::ranges::all_of(call.inputs, [&](const std::optional<TensorSpec>& input) {
    return !input || std::invoke(part, *input) == std::invoke(part, call.input(0));
  });
}

MaybeValue SameMemory(const StepView& step) {
  return ValueOf(InputsAgree(
      step, [](const TensorSpec& spec) { return WithShardShape(spec.memory, spec.shape); }));
}

MaybeValue GivenInputs(const StepView& step) {
  return ValueOf(std::ranges::count_if(step.traced.call.inputs,
                                       [](const auto& input) { return input.has_value(); }));
}

std::vector<Feature> StepFeatures() {
  const ValueType whole = {ValueKind::kWhole};
  const ValueType condition = {ValueKind::kCondition};
  return {
      {"op",
       "The step's op",
       {ValueKind::kWord, OpNames()},
       [](const StepView& s) { return MaybeValue(s.traced.op->name); }},
      {"family", "The op's family", FamilyNames(),
       [](const StepView& s) { return MaybeValue(s.traced.op->family); }},
      {"inputs", "How many inputs the step is given", whole, GivenInputs},
      {"same_dtype", "Whether all inputs have one dtype", condition,
       [](const StepView& s) { return ValueOf(InputsAgree(s, &TensorSpec::dtype)); }},
      {"same_layout", "Whether all inputs have one layout", condition,
       [](const StepView& s) { return ValueOf(InputsAgree(s, &TensorSpec::layout)); }},
      {"same_memory", "Whether all inputs have one memory config", condition, SameMemory},
      {"broadcast", "Whether some input's shape differs from the first's", condition,
       [](const StepView& s) { return ValueOf(!InputsAgree(s, &TensorSpec::shape)); }},
      {"steps", "How many steps the case has", whole,
       [](const StepView& s) { return ValueOf(s.c.steps.size()); }},
      {"chip", "The case's chip", ChipNames(),
       [](const StepView& s) { return MaybeValue(std::string_view(s.c.chip)); }},
      {"shapes_only", "Whether the case moves no data", condition,
       [](const StepView& s) { return ValueOf(s.c.shapes_only); }},
  };
}

void AddAll(std::vector<Feature>& features, std::vector<Feature> more,
            std::string_view prefix = "") {
  for (Feature& feature : more) {
    feature.name.insert(0, prefix);
    features.push_back(std::move(feature));
  }
}

std::vector<Feature> FeaturesWithoutPrefix() {
  std::vector<Feature> features = InputFeatures(0);
  AddAll(features, StepFeatures());
  AddAll(features, ArgFeatures());
  return features;
}

}  // namespace

const std::vector<Feature>& AllFeatures() {
  static const std::vector<Feature> all = [] {
    std::vector<Feature> features = FeaturesWithoutPrefix();
    AddAll(features, OutputFeatures(), "out.");
    for (size_t i = 0; i < kInputsWithPrefix; ++i) {
      AddAll(features, InputFeatures(i), Cat("in", i, "."));
    }
    return features;
  }();
  return all;
}

const Feature* FindFeature(std::string_view name) {
  const auto found = std::ranges::find(AllFeatures(), name, &Feature::name);
  return found == AllFeatures().end() ? nullptr : &*found;
}

std::vector<FeatureEntry> ListFeatures() {
  std::vector<FeatureEntry> entries;
  for (const Feature& feature : FeaturesWithoutPrefix()) {
    const bool spells_words = !feature.type.words.empty() && feature.name != "op";
    entries.push_back({feature.name, spells_words
                                         ? Cat(feature.summary, ": ", Join(feature.type.words))
                                         : feature.summary});
  }
  return entries;
}

}  // namespace tilefuzz
