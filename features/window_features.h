// The features of the window that a conv or a pool slides over an image.
#pragma once

#include <vector>

#include "features/features.h"
#include "ops/conv/spec_window.h"

namespace tilefuzz {

std::vector<Feature> WindowFeatures();

// Whether it is a built-in conv or pool.
bool TakesImages(const OpSpec& op);

// Nothing unless the step is a valid conv or pool.
std::optional<conv::Slides> SlidesOf(const TracedStep& step);

}  // namespace tilefuzz
