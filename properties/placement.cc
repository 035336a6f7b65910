#include "properties/placement.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/arithmetic.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "features/window_features.h"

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

// Height and width shards go to the cores in the order of ND shards. So ND shards of one shape may
// be described as either, if that cuts the tensor in the same places.
bool AreRelabelledNdShards(const MemoryConfig& asked, const TensorSpec& got) {
  const Strategy label = got.memory.strategy;
  if (asked.strategy != Strategy::kNd || (label != Strategy::kHeight && label != Strategy::kWidth))
    return false;
  const TensorSpec nd = {got.shape, got.dtype, got.layout, asked};
  if (!CheckShardShape(nd).ok()) return false;
  const int64_t plane = got.shape.dims().Lifted(2)[-2];
  return plane == got.shape.rows() || plane % got.memory.shard_shape[0] == 0;
}

// A target may write the same cores as other rectangles.
bool HasMemory(const TensorSpec& tensor, const MemoryConfig& asked) {
  const MemoryConfig& got = tensor.memory;
  if (asked.buffer != got.buffer) return false;
  if (asked.strategy != got.strategy && !AreRelabelledNdShards(asked, tensor)) return false;
  if (!asked.sharded() || asked.open_shards()) return true;
  return asked.shard_shape.Lifted(kMaxRank) == got.shard_shape.Lifted(kMaxRank) &&
         asked.orientation == got.orientation && CoreCount(asked.grid) == CoreCount(got.grid) &&
         std::ranges::is_permutation(CoresInOrder(asked.grid, asked.orientation),
                                     CoresInOrder(got.grid, got.orientation));
}

template <typename T>
SpecError NotAsAsked(std::string_view what, const T& wanted, const T& got) {
  return {Cat("the output's ", what, " is not the one asked for"),
          Cat("expected ", wanted, ", got ", got)};
}

// The shares of a bank below which tensors clearly fit. What is left is for an op's own copies and
// circular buffers, of which a target with `fits_free_l1` needs fewer. A Python target's DRAM is
// the host's memory.
constexpr int kShareOfL1IfPromised = 4;
constexpr int kShareOfL1 = 16;
constexpr int kShareOfDram = 64;

// Sizes are doubles here, since a sum of huge shapes' bytes can overflow.
double BytesInEachBank(std::span<const TensorSpec> tensors, Buffer buffer, const Chip& chip) {
  double bytes = 0;
  for (const TensorSpec& spec : tensors) {
    if (spec.memory.buffer != buffer) continue;
    if (!CheckPlacement(spec, chip).ok()) return HUGE_VAL;
    bytes += static_cast<double>(BytesPerBank(spec, chip));
  }
  return bytes;
}

// The most that a copy can take: an op may tile its tensors, and widen them to float32.
double BytesAsFloatTiles(std::span<const TensorSpec> tensors) {
  double bytes = 0;
  for (const TensorSpec& spec : tensors) {
    const PaddedShape tiled = PaddedShapeOf({spec.shape, DType::kFloat32, Layout::kTile});
    bytes += static_cast<double>(tiled.elements()) * sizeof(float);
  }
  return bytes;
}

// A conv or a pool may write out its image with the padding around it.
double BytesOfPaddedImage(const TracedStep& step) {
  const std::optional<conv::Slides> slides = SlidesOf(step);
  if (!slides) return 0;
  const Shape& image = step.call.shape(0);
  double bytes = static_cast<double>(image.rows()) *
                 static_cast<double>(RoundUp(image.width(), kTileSide)) * sizeof(float);
  for (const Slide& slide : *slides) {
    bytes *=
        static_cast<double>(slide.padded()) / static_cast<double>(std::max<int64_t>(slide.size, 1));
  }
  return bytes;
}

// An op may keep to the cores that hold a tensor's shards.
int64_t FewestCores(std::span<const TensorSpec> tensors, const Chip& chip) {
  int64_t cores = chip.cores();
  for (const TensorSpec& spec : tensors) {
    if (!spec.memory.sharded()) continue;
    if (!CheckPlacement(spec, chip).ok()) return 1;
    cores = std::min<int64_t>({cores, CoreCount(spec.memory.grid), ShardCutOf(spec).shard_count()});
  }
  return std::max<int64_t>(cores, 1);
}

// A request reads and writes `used`, and may make `copies` bytes of them, while `held` take up
// memory. A conv that is told how to shard its input may end up on one core.
MustFit WhereMustFit(std::span<const TensorSpec> used, double copies,
                     std::span<const TensorSpec> held, bool forces_shards, const Chip& chip) {
  const double in_l1 = BytesInEachBank(held, Buffer::kL1, chip);
  const double in_dram = BytesInEachBank(held, Buffer::kDram, chip);
  const auto cores = static_cast<double>(forces_shards ? 1 : FewestCores(used, chip));
  // With all of L1 and no shards to keep to, an op can work in pieces of any size.
  const bool is_free = in_l1 == 0 && !forces_shards &&
                       std::ranges::none_of(used, &MemoryConfig::sharded, &TensorSpec::memory);
  return {.l1 = is_free ||
                (in_l1 + copies / cores) * kShareOfL1 < static_cast<double>(chip.l1.bank_bytes),
          .dram = (in_dram + copies / chip.dram.banks) * kShareOfDram <
                  static_cast<double>(chip.dram.bank_bytes)};
}

}  // namespace

std::optional<Orientation> OrientationToKeep(const TracedStep& step) {
  const Call& call = step.call;
  if (step.op->reshards || (call.memory && !call.memory->open_shards())) return std::nullopt;
  std::optional<Orientation> orientation;
  for (const std::optional<TensorSpec>& input : call.inputs) {
    if (!input || !input->memory.sharded()) continue;
    if (orientation && orientation != input->memory.orientation) return std::nullopt;
    orientation = input->memory.orientation;
  }
  return orientation;
}

std::optional<SpecError> CheckOutputSpec(const TracedStep& step, const Shape& shape,
                                         const Description::Placement& placement,
                                         const TargetInfo& target, const Chip& chip) {
  if (!IsValidPadding(shape, placement)) {
    return SpecError{Cat("padded shape ", placement.padded_shape, " is not valid for ", shape)};
  }
  // Shards cut the shape that the target really has in memory.
  const TensorSpec stored = {Shape(placement.padded_shape.dims()), placement.dtype,
                             placement.layout, placement.memory};
  if (const absl::Status status = CheckPlacement(stored, chip); !status.ok()) {
    return SpecError{Cat("the output's placement is invalid: ", MessageOf(status)),
                     Cat(stored.memory)};
  }
  const Call& call = step.call;
  const TensorSpec& wanted = step.inferred->output;
  if ((call.dtype || target.keeps_natural_dtype) && placement.dtype != wanted.dtype) {
    return NotAsAsked("dtype", wanted.dtype, placement.dtype);
  }

  if (HasFixedLayout(*step.op, call.args) && placement.layout != wanted.layout) {
    return NotAsAsked("layout", wanted.layout, placement.layout);
  }
  if (call.memory && !HasMemory(stored, *call.memory)) {
    return NotAsAsked("memory", *call.memory, placement.memory);
  }
  const MemoryConfig& memory = placement.memory;
  if (memory.sharded() &&
      OrientationToKeep(step).value_or(memory.orientation) != memory.orientation) {
    return SpecError{"the output's shards lose the orientation of the input's",
                     Cat("expected ", OrientationToKeep(step).value(), ", got ", memory)};
  }
  return std::nullopt;
}

MustFit WhereCallMustFit(const TracedStep& step, std::span<const TensorSpec> alive,
                         const TargetInfo& target, const Chip& chip) {
  const Call& call = step.call;
  // Whether these fit is for the caller to work out.
  if (call.args.HasConfig() || (call.memory && call.memory->open_shards())) return {};
  std::vector<TensorSpec> used;
  std::vector<TensorSpec> held(alive.begin(), alive.end());
  for (size_t i = 0; i < step.inferred->count(); ++i)
    held.push_back(used.emplace_back(step.inferred->at(i).output));
  for (const std::optional<TensorSpec>& input : call.inputs) {
    if (input) used.push_back(*input);
  }
  const bool forces_shards = step.op->built_in && call.args.Has("shard_layout") &&
                             call.args.Word("shard_layout") != "auto";
  const double copies = BytesAsFloatTiles(used) + BytesOfPaddedImage(step);
  MustFit must_fit = WhereMustFit(used, copies, held, forces_shards, chip);
  if (target.fits_free_l1 && !forces_shards) {
    must_fit.l1 = BytesInEachBank(held, Buffer::kL1, chip) * kShareOfL1IfPromised <
                  static_cast<double>(chip.l1.bank_bytes);
  }
  return must_fit;
}

MustFit WhereUploadMustFit(const TensorSpec& tensor, std::span<const TensorSpec> alive,
                           const Chip& chip) {
  std::vector<TensorSpec> held(alive.begin(), alive.end());
  held.push_back(tensor);
  const std::span used(&tensor, 1);
  return WhereMustFit(used, BytesAsFloatTiles(used), held, /*forces_shards=*/false, chip);
}

}  // namespace tilefuzz
