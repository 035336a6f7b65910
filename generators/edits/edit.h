// Changing one thing in a case, and repairing what depends on it. The shrinker, nearly valid cases
// and related calls all go through here.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/case/case.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {

// What becomes of a shard spec when its tensor's shape or layout changes.
enum class Shards : uint8_t {
  kKeep,   // The shard keeps its size, but for a side that must span the tensor.
  kRefit,  // The shard becomes the smallest that fits the grid.
};

void FitShards(TensorSpec& spec, Shards shards);

// Lets each op fit its other inputs and arguments to its first input, fits the shards and data of
// tensors that differ from `before`, and drops tensors that nobody reads.
void Repair(Case& c, const Case& before, Shards shards);

// The same without the ops' part, for a case that is meant to be invalid.
void RepairTensors(Case& c, const Case& before, Shards shards);

// `changed`, which was made from `before`, repaired in each way that there is.
std::vector<Case> Repairs(const Case& changed, const Case& before);

// Writes a changed call back: the step's arguments, and the shapes of the inputs that the case has.
void ApplyCall(Case& c, size_t step, const Call& call);

// Removes a dim from a step's first input, from the inputs aligned with it, and from the arguments.
void DropAxis(Call& call, const OpSpec& op, int axis);

// Calls `visit` on each memory config that the case names, its steps' included.
void ForEachMemory(Case& c, const std::function<void(MemoryConfig&)>& visit);

// The first of a, b, c, ... that the case does not use.
std::string FreshName(const Case& c);

// OK if every tensor and step is valid on the chip; else what the first that is not gives.
absl::Status Validity(const Case& c, const Chip& chip);

}  // namespace tilefuzz
