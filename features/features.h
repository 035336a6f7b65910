// The features of a step that an expression can name, such as `w`, `in1.dtype` and `args.dim`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expressions/variable.h"
#include "features/step_view.h"

namespace tilefuzz {

// An argument such as `dim`, a number for some ops and a list for others, can be read either way.
struct Feature {
  std::string name;
  std::string summary;
  ValueType type;
  std::function<MaybeValue(const StepView&)> value;  // Null for a kList.
  std::function<MaybeList(const StepView&)> list;
};

// Every feature, under each of its prefixes. Ops that are added bring more, in a new list.
const std::vector<Feature>& AllFeatures();
const Feature* FindFeature(std::string_view name);

struct FeatureEntry {
  std::string name;
  std::string summary;
};

// For `list features`. A tensor's features appear once, without a prefix.
std::vector<FeatureEntry> ListFeatures();

}  // namespace tilefuzz
