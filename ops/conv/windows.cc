#include "ops/conv/windows.h"

#include <algorithm>
#include <array>

#include "absl/container/inlined_vector.h"
#include "device_model/work_split.h"
#include "ops/matmul/blocks.h"
#include "ops/plan/rows.h"

namespace tilefuzz::conv {
namespace {

using matmul::OutputBlocks;

constexpr int64_t kMostChannelsPerStep = 128;
constexpr int64_t kBufferPages = 2;

// An output tile is summed in steps. Each brings one tap and `depth` channels of every group that
// has a column in the tile: a row of activations for each pixel, and a row of weights a channel.
struct Steps {
  static Steps Of(const Geometry& geometry) {
    const int64_t groups =
        std::min(geometry.groups, CeilDiv(kTileSide - 1, geometry.group_outputs()) + 1);
    const int64_t depth = std::min(geometry.group_inputs(), kMostChannelsPerStep / groups);
    const int64_t per_tap = CeilDiv(geometry.group_inputs(), depth);
    return {depth, RoundUp(groups * depth, kFaceSide), per_tap, per_tap * geometry.taps()};
  }

  int64_t ActivationBytes(DType dtype) const { return kTileSide * pitch * ElementBytes(dtype); }
  int64_t WeightBytes(DType dtype) const { return depth * kTileSide * ElementBytes(dtype); }

  int64_t depth;
  int64_t pitch;  // Of the activations' rows, in elements.
  int64_t per_tap;
  int64_t count;
};

struct Step {
  int64_t tap;
  int64_t first_channel;  // Within each group.
  int64_t depth;
};

struct OutputTile {
  int64_t first_pixel;
  int64_t pixels;
  int64_t first_channel;
  int64_t channels;
  int64_t first_group;
  int64_t groups;
};

struct RowInput {
  RowPort port;
  BufferId buffer;
  DType dtype;
};

enum class Source : uint8_t {
  kOwnHalo,     // Height shards: the core holds all channels of its pixels.
  kSharedHalo,  // Width and block shards: the channels are spread over a row of cores.
  kInput,
};

struct ConvolveArgs {
  OutputTile TileOf(const OutputBlocks::Block& block, int64_t i) const {
    const int64_t row = block.first_row + i / block.columns;
    const int64_t column = block.first_column + i % block.columns;
    const int64_t channel = column * kTileSide;
    const int64_t channels = output.grid.ColumnsIn(column);
    const int64_t group = channel / geometry.group_outputs();
    return {first_pixel + row * kTileSide,
            output.grid.RowsIn(row),
            channel,
            channels,
            group,
            (channel + channels - 1) / geometry.group_outputs() - group + 1};
  }
  Step StepOf(int64_t i) const {
    const int64_t channel = i % steps.per_tap * steps.depth;
    return {i / steps.per_tap, channel, std::min(steps.depth, geometry.group_inputs() - channel)};
  }

  Geometry geometry;
  Steps steps;
  RowInput activations;
  RowInput weights;
  std::optional<RowInput> bias;
  OutputBlocks output;
  int64_t first_pixel;
  Source source;
  int64_t halo_length;  // Of one shard, in rows.
  int64_t halo_stride;
};

// Finds the activations of one output tile.
class WindowReader {
 public:
  WindowReader(Core& core, const ConvolveArgs& args, const OutputBlocks::Block& block,
               const OutputTile& tile)
      : core_(core), args_(args), tile_(tile) {
    const Geometry& geometry = args.geometry;
    for (int64_t i = 0; i < tile.pixels; i += stretches_.back().count) {
      const int64_t pixel = tile.first_pixel + i;
      const int64_t rest_of_row = geometry.across.outputs - pixel % geometry.across.outputs;
      stretches_.push_back({geometry.WindowOf(pixel), i, std::min(rest_of_row, tile.pixels - i)});
    }
    if (args.source == Source::kInput) return;
    halo_start_ =
        geometry.IndexOf(geometry.WindowOf(args.first_pixel + block.first_row * kTileSide));
    halo_first_row_ = block.first_row / args.output.height_in_tiles * args.halo_length;
    if (args.source == Source::kOwnHalo) {
      own_halo_ =
          core.ReadLocal(args.activations.port.operand, 0, args.halo_length * args.halo_stride);
    }
  }

  void Read(const Step& step, Bytes page) const {
    const int64_t element_bytes = ElementBytes(args_.activations.dtype);
    const int64_t group_inputs = args_.geometry.group_inputs();
    // Whole groups lie side by side, and come in one transfer.
    const int64_t runs = step.depth == group_inputs ? 1 : tile_.groups;
    const int64_t run_bytes = tile_.groups / runs * step.depth * element_bytes;
    const Position tap = args_.geometry.TapOffset(step.tap);
    const int64_t pitch = args_.steps.pitch * element_bytes;
    for (const auto& [window, first, count] : stretches_) {
      const Position at = {window.image, window.y + tap.y, window.x + tap.x};
      for (int64_t run = 0; run < runs; ++run) {
        const int64_t channel = (tile_.first_group + run) * group_inputs + step.first_channel;
        Fetch(at, channel * element_bytes,
              Runs(page, {first * pitch + run * run_bytes, pitch}, count, run_bytes));
      }
    }
  }

 private:
  // The tile's pixels that lie in one row of an image. Their windows are a stride apart.
  struct Stretch {
    Position first_window;
    int64_t first;
    int64_t count;
  };

  void Fetch(Position at, int64_t offset, Runs to) const {
    const RowPort port = args_.activations.port;
    const int64_t stride = args_.geometry.across.stride;
    if (args_.source == Source::kInput) {
      for (int64_t i = 0; i < to.count(); ++i, at.x += stride) {
        const std::optional<int64_t> pixel = args_.geometry.InputPixel(at);
        pixel ? ReadRow(core_, port, *pixel, offset, to[i]) : to[i].Fill(0);
      }
      return;
    }
    const int64_t row = args_.geometry.IndexOf(at) - halo_start_;
    if (args_.source == Source::kOwnHalo) {
      const Strided starts = {row * args_.halo_stride + offset, stride * args_.halo_stride};
      return to.CopyFrom(Runs(own_halo_, starts, to.count(), to.size()));
    }
    ReadRows(core_, port, {halo_first_row_ + row, stride}, offset, to);
  }

  Core& core_;
  const ConvolveArgs& args_;
  OutputTile tile_;
  absl::InlinedVector<Stretch, kTileSide> stretches_;
  int64_t halo_start_ = 0;
  int64_t halo_first_row_ = 0;
  Bytes own_halo_;
};

// The tile's columns of some rows of the weights or the bias.
[[gnu::flatten]] void ReadColumns(Core& core, const RowInput& input, const OutputTile& tile,
                                  int64_t first_row, int64_t rows, Bytes page) {
  const int64_t bytes = ElementBytes(input.dtype);
  // The host put these in DRAM, a row to a page, so a tile's columns are aligned and in one page.
  core.Read(input.port.operand, Strided{first_row},
            Runs(page, {0, kTileSide * bytes}, rows, tile.channels * bytes),
            tile.first_channel * bytes);
  core.Push(input.buffer);
}

Kernel ReadWindows(Core& core, const ConvolveArgs& args) {
  for (const int64_t unit : core.work()) {
    const OutputBlocks::Block block = args.output[unit];
    for (int64_t t = 0; t < block.rows * block.columns; ++t) {
      const OutputTile tile = args.TileOf(block, t);
      if (args.bias) {
        const Bytes bias = co_await core.Reserve(args.bias->buffer);
        ReadColumns(core, *args.bias, tile, 0, 1, bias);
      }
      const WindowReader reader(core, args, block, tile);
      for (int64_t i = 0; i < args.steps.count; ++i) {
        const Step step = args.StepOf(i);
        const Bytes activations = co_await core.Reserve(args.activations.buffer);
        reader.Read(step, activations);
        core.Push(args.activations.buffer);
        const Bytes weights = co_await core.Reserve(args.weights.buffer);
        ReadColumns(core, args.weights, tile,
                    step.tap * args.geometry.group_inputs() + step.first_channel, step.depth,
                    weights);
      }
    }
  }
}

// Each column takes the activations of its own group, so no zeros are multiplied.
void MultiplyAddGroups(const ConvolveArgs& args, const OutputTile& tile, int64_t depth,
                       std::span<const float> activations, std::span<const float> weights,
                       Tile<float>& sums) {
  for (int64_t column = 0; column < tile.channels; ++column) {
    const int64_t group =
        (tile.first_channel + column) / args.geometry.group_outputs() - tile.first_group;
    for (int64_t k = 0; k < depth; ++k) {
      const float weight = weights[k * kTileSide + column];
      for (int64_t i = 0; i < tile.pixels; ++i) {
        sums[i * kTileSide + column] +=
            activations[i * args.steps.pitch + group * depth + k] * weight;
      }
    }
  }
}

void AddStep(const ConvolveArgs& args, const OutputTile& tile, int64_t depth, Bytes activation_page,
             Bytes weight_page, Tile<float>& sums) {
  alignas(kLargestAlignment) std::array<float, kTileSide * kMostChannelsPerStep> activation_lanes;
  alignas(kLargestAlignment) std::array<float, kMostChannelsPerStep * kTileSide> weight_lanes;
  const std::span<float> activations(activation_lanes.data(), tile.pixels * args.steps.pitch);
  const std::span<float> weights(weight_lanes.data(), depth * kTileSide);
  Unpack(args.activations.dtype, activation_page, activations);
  Unpack(args.weights.dtype, weight_page, weights);
  if (tile.groups > 1) return MultiplyAddGroups(args, tile, depth, activations, weights, sums);
  matmul::MultiplyAdd(activations, args.steps.pitch, tile.pixels, weights, sums);
}

Kernel SumWindows(Core& core, const ConvolveArgs& args) {
  Tile<float> sums;
  for (const int64_t unit : core.work()) {
    const OutputBlocks::Block block = args.output[unit];
    for (int64_t t = 0; t < block.rows * block.columns; ++t) {
      const OutputTile tile = args.TileOf(block, t);
      sums.fill(0);
      if (args.bias) {
        const Bytes bias = co_await core.Wait(args.bias->buffer);
        for (int64_t i = 0; i < tile.pixels; ++i) {
          Unpack(args.bias->dtype, bias, std::span<float>(&sums[i * kTileSide], kTileSide));
        }
        core.Pop(args.bias->buffer);
      }
      for (int64_t i = 0; i < args.steps.count; ++i) {
        const Bytes activations = co_await core.Wait(args.activations.buffer);
        const Bytes weights = co_await core.Wait(args.weights.buffer);
        AddStep(args, tile, args.StepOf(i).depth, activations, weights, sums);
        core.Pop(args.activations.buffer);
        core.Pop(args.weights.buffer);
      }
      const Bytes page = co_await core.Reserve(args.output.stream.buffer);
      Pack(args.output.dtype, sums, tile.channels, page);
      core.Push(args.output.stream.buffer);
    }
  }
}

RowInput AddInput(Program& program, const Tensor& tensor, int64_t page_bytes) {
  return {AddRowInput(program, tensor), program.AddCircularBuffer(page_bytes, kBufferPages),
          tensor.dtype()};
}

void Launch(Device& device, const Geometry& geometry, const Operands& operands, Source source,
            const Tensor& activations, int64_t first_pixel, const Tensor& output) {
  const bool streams = source == Source::kInput;
  Key key(geometry.key(), activations.spec, operands.weights.spec, first_pixel, output.spec);
  if (operands.bias) key.Add(operands.bias->spec);
  Program program(streams ? "conv.streamed" : Cat("conv.", output.spec.memory.strategy), key);
  const Dims block = streams ? Dims{kTileSide, kTileSide} : output.spec.memory.shard_shape;
  const Steps steps = Steps::Of(geometry);
  ConvolveArgs args = {
      .geometry = geometry,
      .steps = steps,
      .activations = AddInput(program, activations, steps.ActivationBytes(activations.dtype())),
      .weights = AddInput(program, operands.weights, steps.WeightBytes(operands.weights.dtype())),
      .output = {TileGrid::Of(output.shape()), TilesFor(block[0]), TilesFor(block[1]),
                 output.dtype(), AddPageOutput(program, output, kBufferPages)},
      .first_pixel = first_pixel,
      .source = source,
      .halo_length = streams ? 0 : activations.spec.memory.shard_shape[0],
      .halo_stride = activations.allocation->map()->stride()};
  if (operands.bias) {
    args.bias = AddInput(program, *operands.bias, kTileSide * ElementBytes(operands.bias->dtype()));
  }
  program.AddKernel(ReadWindows, args);
  program.AddKernel(SumWindows, args);
  program.AddKernel(matmul::WriteBlocks, args.output);
  program.SetWork(streams ? SplitEvenly(device.chip(), args.output.units())
                          : SplitByShard(output.spec));
  device.Launch(std::move(program));
}

}  // namespace

void ConvolveHalo(Device& device, const Geometry& geometry, const Operands& operands,
                  const Tensor& halo, int64_t first_pixel, const Tensor& output) {
  const bool is_own = halo.spec.memory.strategy == Strategy::kHeight;
  Launch(device, geometry, operands, is_own ? Source::kOwnHalo : Source::kSharedHalo, halo,
         first_pixel, output);
}

void ConvolveStreamed(Device& device, const Geometry& geometry, const Operands& operands,
                      const Tensor& output) {
  Launch(device, geometry, operands, Source::kInput, operands.pixels, 0, output);
}

int64_t ConvolveBufferBytes(const Geometry& geometry, const Operands& operands, DType output) {
  constexpr int64_t kBiasAndStagingBytes = 2048;
  const Steps steps = Steps::Of(geometry);
  return kBiasAndStagingBytes +
         kBufferPages * (steps.ActivationBytes(operands.pixels.dtype()) +
                         steps.WeightBytes(operands.weights.dtype()) + TileBytes(output));
}

}  // namespace tilefuzz::conv
