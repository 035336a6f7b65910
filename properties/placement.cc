#include "properties/placement.h"

#include <algorithm>

#include "core/placement_rules.h"
#include "core/sharding.h"
#include "core/tile.h"

namespace tilefuzz {
namespace {

// A target may pad more than it must.
bool IsValidPadding(const Shape& shape, const Description::Placement& placement) {
  const PaddedShape& padded = placement.padded_shape;
  const Dims outer = padded.dims().Lifted(shape.rank());
  const Dims inner = shape.dims().Lifted(padded.rank());
  const bool covers = std::ranges::equal(outer, inner, std::greater_equal());
  return covers && (placement.layout != Layout::kTile ||
                    (padded.height() % kTileSide == 0 && padded.width() % kTileSide == 0));
}

// A target may write the same cores as other rectangles.
bool SameMemory(const MemoryConfig& a, const MemoryConfig& b) {
  if (a.buffer != b.buffer || a.strategy != b.strategy) return false;
  if (!a.sharded()) return true;
  return a.shard_shape.Lifted(kMaxRank) == b.shard_shape.Lifted(kMaxRank) &&
         a.orientation == b.orientation && CoreCount(a.grid) == CoreCount(b.grid) &&
         std::ranges::is_permutation(CoresInOrder(a.grid, a.orientation),
                                     CoresInOrder(b.grid, b.orientation));
}

template <typename T>
Complaint NotAsAsked(std::string_view what, const T& wanted, const T& got) {
  return {Cat("the output's ", what, " is not the one asked for"),
          Cat("expected ", wanted, ", got ", got)};
}

}  // namespace

std::optional<Complaint> CheckOutputSpec(const TracedStep& step, const Shape& shape,
                                         const Description::Placement& placement,
                                         const TargetInfo& target, const Chip& chip) {
  if (!IsValidPadding(shape, placement)) {
    return Complaint{Cat("padded shape ", placement.padded_shape, " is not valid for ", shape)};
  }
  // Shards cut the shape that the target really has in memory.
  const TensorSpec stored = {Shape(placement.padded_shape.dims()), placement.dtype,
                             placement.layout, placement.memory};
  if (const absl::Status status = CheckPlacement(stored, chip); !status.ok()) {
    return Complaint{Cat("the output's placement is invalid: ", MessageOf(status)),
                     Cat(stored.memory)};
  }
  const Call& call = step.call;
  const TensorSpec& wanted = step.inferred->output;
  if ((call.dtype || target.is_model) && placement.dtype != wanted.dtype) {
    return NotAsAsked("dtype", wanted.dtype, placement.dtype);
  }
  if (call.args.Has("layout") && placement.layout != wanted.layout) {
    return NotAsAsked("layout", wanted.layout, placement.layout);
  }
  if (call.memory && !SameMemory(*call.memory, placement.memory)) {
    return NotAsAsked("memory", *call.memory, placement.memory);
  }
  return std::nullopt;
}

bool MustFit(const TracedStep& step, std::span<const TensorSpec> alive, const TargetInfo& target,
             const Chip& chip) {
  const Call& call = step.call;
  if (call.args.Has("shard_layout") && call.args.Word("shard_layout") != "auto") return false;
  std::vector<TensorSpec> in_l1(alive.begin(), alive.end());
  if (call.memory) in_l1.push_back(step.inferred->output);
  std::erase_if(in_l1, [](const TensorSpec& spec) { return spec.memory.buffer != Buffer::kL1; });
  if (!target.is_model) {
    return in_l1.empty() && std::ranges::none_of(call.inputs, [](const auto& input) {
             return input && input->memory.sharded();
           });
  }
  int64_t bytes = 0;
  for (const TensorSpec& spec : in_l1) bytes += BytesPerBank(spec, chip);
  return bytes < chip.l1.bank_bytes / 4;
}

}  // namespace tilefuzz
