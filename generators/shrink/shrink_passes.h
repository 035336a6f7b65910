// The shrink passes. Each proposes edits that may make a case simpler; simpler.cc lists the passes
// in order, applies the edits, and drops the results that are not simpler.
#pragma once

#include <vector>

#include "generators/edits/build_edits.h"

namespace tilefuzz {

// shrink_steps.cc
std::vector<Edit> DropSteps(const Case& c);
std::vector<Edit> DropInputs(const Case& c);
std::vector<Edit> SimplerArguments(const Case& c);
std::vector<Edit> EarlierLetters(const Case& c);

// shrink_shapes.cc
std::vector<Edit> ShrinkAllDims(const Case& c);
std::vector<Edit> DropAndMergeDims(const Case& c);
std::vector<Edit> ShrinkDims(const Case& c);
std::vector<Edit> ScanDims(const Case& c);
std::vector<Edit> Transpose(const Case& c);
std::vector<Edit> TradeSizes(const Case& c);
std::vector<Edit> OneLongDim(const Case& c);

// shrink_tensors.cc
std::vector<Edit> FreshMemory(const Case& c);
std::vector<Edit> SimplerPlacements(const Case& c);
std::vector<Edit> SmallerShards(const Case& c);
std::vector<Edit> SimplerFormats(const Case& c);
std::vector<Edit> SimplerData(const Case& c);

// Where bugs usually start: 1, 2, 32, 33, 64, 65, and a half, a tile or one less than `size`.
std::vector<int64_t> SmallerSizes(int64_t size);

}  // namespace tilefuzz
