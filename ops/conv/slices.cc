#include "ops/conv/slices.h"

#include <algorithm>

#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "ops/conv/windows.h"
#include "ops/matmul/multiply.h"

namespace tilefuzz::conv {
namespace {

// Each slice launches three programs.
constexpr int64_t kMostSlices = 16;
// So that a shard's rows are whole multiples of L1's alignment.
constexpr int64_t kHaloChannelMultiple = 8;

ShardRoom RoomOnChip(const Chip& chip, Strategy strategy) {
  return ShardRoomOf({Buffer::kL1, strategy, {chip.BankGrid(Buffer::kL1)}});
}

// On just the cores that get a shard.
TensorSpec Sharded(const Chip& chip, TensorSpec spec, Strategy strategy, int64_t shard_height,
                   int64_t width_multiple) {
  const int64_t width = spec.shape.width();
  const int64_t shard_width =
      RoundUp(CeilDiv(width, RoomOnChip(chip, strategy).across), width_multiple);
  const auto down = static_cast<int>(CeilDiv(spec.shape.height(), shard_height));
  const auto across = static_cast<int>(CeilDiv(width, shard_width));
  spec.memory = {Buffer::kL1,
                 strategy,
                 strategy == Strategy::kBlock ? Grid{{0, 0, across - 1, down - 1}}
                                              : FirstCores(down * across, chip.columns),
                 {shard_height, shard_width}};
  return spec;
}

}  // namespace

Slice SlicePlanner::Plan(Strategy strategy, int64_t pixels) const {
  const Chip& chip = device.chip();
  const int64_t per_shard = RoundUp(CeilDiv(pixels, RoomOnChip(chip, strategy).down), kTileSide);
  const TensorSpec& input = operands.pixels.spec;
  const int64_t channels = input.shape.width();
  Slice slice = {.output = Sharded(chip, {{1, 1, pixels, geometry.output_channels}, output_dtype},
                                   strategy, per_shard, kTileSide)};
  if (input.tiled()) {
    slice.activations =
        Sharded(chip, {{pixels, channels}, input.dtype}, strategy, per_shard, kTileSide);
    slice.buffer_bytes =
        matmul::MultiplyBufferBytes(slice.activations, operands.weights.dtype(), slice.output);
  } else {
    const int64_t length = geometry.HaloLength(per_shard);
    const Shape shape = {CeilDiv(pixels, per_shard) * length, channels};
    slice.activations = Sharded(chip, {shape, input.dtype, Layout::kRowMajor}, strategy, length,
                                strategy == Strategy::kHeight ? 1 : kHaloChannelMultiple);
    slice.buffer_bytes = ConvolveBufferBytes(geometry, operands, output_dtype);
  }
  slice.tensor_bytes = BytesPerBank(slice.activations, chip) + BytesPerBank(slice.output, chip);
  return slice;
}

bool SlicePlanner::Fits(const Slice& slice) const {
  const int64_t needed = device.faults().on("conv-ignores-buffer-space") ? 0 : slice.buffer_bytes;
  return device.RoomForCircularBuffers(slice.tensor_bytes) >= needed;
}

Slice SlicePlanner::Whole() const {
  std::vector<Slice> slices;
  slices.reserve(strategies.size());
  for (const Strategy strategy : strategies) {
    slices.push_back(Plan(strategy, geometry.output_pixels()));
  }
  return *std::ranges::min_element(slices, {}, &Slice::tensor_bytes);
}

std::optional<Slice> SlicePlanner::Longest() const {
  if (Slice whole = Whole(); Fits(whole)) return whole;
  const int64_t tile_rows = TilesFor(geometry.output_pixels());
  std::optional<Slice> longest;
  // A binary search for each strategy, above what is known to be possible or too short.
  int64_t low = CeilDiv(tile_rows, kMostSlices);
  for (const Strategy strategy : strategies) {
    if (low >= tile_rows || !Fits(Plan(strategy, low * kTileSide))) continue;
    for (int64_t high = tile_rows; high - low > 1;) {
      const int64_t middle = (low + high) / 2;
      (Fits(Plan(strategy, middle * kTileSide)) ? low : high) = middle;
    }
    longest = Plan(strategy, low++ * kTileSide);
  }
  return longest;
}

}  // namespace tilefuzz::conv
