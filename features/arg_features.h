// The features that are a step's arguments.
#pragma once

#include <vector>

#include "features/features.h"

namespace tilefuzz {

// "args.NAME", for each name that some op has.
std::vector<Feature> ArgFeatures();

}  // namespace tilefuzz
