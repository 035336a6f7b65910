// The passes that simpler.cc lists. Each changes one thing, and leaves the repairs to its caller.
#pragma once

#include <vector>

#include "core/case/case.h"

namespace tilefuzz {

// shrink_steps.cc
std::vector<Case> DropSteps(const Case& c);
std::vector<Case> DropInputs(const Case& c);
std::vector<Case> PlainerArguments(const Case& c);
std::vector<Case> EarlierLetters(const Case& c);

// shrink_shapes.cc
std::vector<Case> ShrinkAllDims(const Case& c);
std::vector<Case> DropAndMergeDims(const Case& c);
std::vector<Case> ShrinkDims(const Case& c);
std::vector<Case> ScanDims(const Case& c);
std::vector<Case> Transpose(const Case& c);
std::vector<Case> TradeSizes(const Case& c);
std::vector<Case> OneLongDim(const Case& c);

// shrink_tensors.cc
std::vector<Case> PlainerPlacements(const Case& c);
std::vector<Case> SmallerShards(const Case& c);
std::vector<Case> PlainerFormats(const Case& c);
std::vector<Case> PlainerData(const Case& c);

// Where bugs usually start: 1, 2, 32, 33, 64, 65, and a half, a tile or one less than `size`.
std::vector<int64_t> SmallerSizes(int64_t size);

}  // namespace tilefuzz
