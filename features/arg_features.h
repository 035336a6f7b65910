// The features of a step's arguments, such as `args.dim`, and of a described op's sizes.
#pragma once

#include <string>
#include <vector>

#include "features/features.h"

namespace tilefuzz {

// One for each name that the arguments of any op have.
std::vector<Feature> ArgFeatures();
// `size.n`, for each name that a described op gives a size.
std::vector<Feature> SizeFeatures();
std::vector<std::string> SizeFeaturesOf(const OpSpec& op);

// "args.mode"; or "args.OP.mode" if the `mode` of an earlier op has another type.
std::string FeatureOfArgument(const OpSpec& op, const ArgSpec& arg);

// A number counts as a list of one, and pairs are laid end to end. Axes count from the front.
MaybeList ListArgument(const TracedStep& step, std::string_view name);

}  // namespace tilefuzz
