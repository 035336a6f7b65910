// The features of a step's inputs and of its output.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "features/features.h"

namespace tilefuzz {

// Both give the bare names: "w", not "in1.w".
std::vector<Feature> InputFeatures(size_t input);
std::vector<Feature> OutputFeatures();

// What the names of an input's features start with: nothing for the first, and then "in1.".
std::string InputPrefix(size_t input);

// With the shard shape filled in, or as it is if its `shard_from` rule gives none.
MemoryConfig WithShardShape(const MemoryConfig& memory, const Shape& shape);

// Such shards have one core each, on which an op can work in place.
bool HasLocalShards(const MemoryConfig& memory);

}  // namespace tilefuzz
