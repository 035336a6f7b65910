// The features of the window that a conv or a pool slides over an image.
#pragma once

#include <vector>

#include "generators/features.h"

namespace tilefuzz {

std::vector<Feature> WindowFeatures();

}  // namespace tilefuzz
