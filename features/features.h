// The features of a step that an expression can name, such as `w`, `in1.dtype` and `args.dim`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "features/step_view.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// Both are absent where the step lacks the feature.
using MaybeValue = std::optional<FeatureValue>;
using MaybeList = std::optional<std::vector<double>>;

template <typename T>
MaybeValue ValueOf(T value) {
  if constexpr (NamedEnum<T>) {
    return NameOf(value);
  } else {
    return static_cast<double>(value);
  }
}

enum class ValueKind : uint8_t { kCondition, kWhole, kReal, kWord, kList };

struct ValueType {
  ValueKind kind = ValueKind::kWhole;
  std::vector<std::string_view> words;  // All that a kWord can be.
};

template <NamedEnum E>
ValueType TypeOfEnum() {
  constexpr auto kNames = EnumNames(E{});
  return {ValueKind::kWord, {kNames.begin(), kNames.end()}};
}

// An argument such as `dim`, a number for some ops and a list for others, can be read either way.
struct Feature {
  std::string name;
  std::string summary;
  ValueType type;
  std::function<MaybeValue(const StepView&)> value;  // Null for a kList.
  std::function<MaybeList(const StepView&)> list;
};

// Every feature, under each of its prefixes.
const std::vector<Feature>& AllFeatures();
const Feature* FindFeature(std::string_view name);

struct FeatureEntry {
  std::string name;
  std::string summary;
};

// For `list features`. A tensor's features appear once, without a prefix.
std::vector<FeatureEntry> ListFeatures();

}  // namespace tilefuzz
