// Makes the rest of a case fit again after an edit: other inputs, arguments, shards and data.
#pragma once

#include <cstdint>

#include "ops/spec/call.h"

namespace tilefuzz {

// What becomes of a shard spec when its tensor's shape or layout changes.
enum class Shards : uint8_t {
  kKeep,   // The shard keeps its size, but for a side that must span the tensor.
  kRefit,  // The shard becomes the smallest that fits the grid.
};

// Whether each op fits its other inputs and its arguments to its first input.
enum class Calls : uint8_t {
  kRepairIfValid,  // If the call was invalid before the edit, that may be the point of the case.
  kRepair,
  kLeave,
};

struct Repair {
  Shards shards = Shards::kRefit;
  Calls calls = Calls::kRepairIfValid;
};

// The tensor's memory config, with shards that fit its shape and layout.
MemoryConfig FitShards(const TensorSpec& spec, Shards shards);

// These two are the parts of Apply. The first gives false if a config cannot be repaired.
bool RepairCase(Case& c, const Case& before, Repair repair);
// Sets the step's arguments, and the shapes of those of its inputs that are tensors of the case.
void WriteCall(Case& c, size_t step, const Call& call);

}  // namespace tilefuzz
