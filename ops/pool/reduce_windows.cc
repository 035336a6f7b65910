#include "ops/pool/reduce_windows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "device_model/work_split.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::pool {
namespace {

// A page of the window buffer holds a group of this many rows, which is a 4x4 window.
constexpr int64_t kGroupRows = 16;

constexpr const char* kOneGroup = "pool.one_group";
constexpr const char* kManyGroups = "pool.many_groups";
constexpr const char* kChunkedChannels = "pool.chunked_channels";

// One window along one axis.
struct Taps {
  static Taps Of(const WindowAxis& axis, int64_t window) {
    const int64_t start = window * axis.stride - axis.padding;
    const int64_t skipped = CeilDiv(std::max<int64_t>(-start, 0), axis.dilation);
    const int64_t reached = std::min(axis.kernel, CeilDiv(axis.pixels - start, axis.dilation));
    return {start + skipped * axis.dilation, std::max<int64_t>(reached - skipped, 0),
            std::min(start + axis.kernel, axis.pixels + axis.padding) - start};
  }

  int64_t first;  // Of those that fall on the image,
  int64_t count;
  int64_t with_padding;
};

struct Window {
  int64_t first_row;  // Of the input.
  int64_t columns;
  int64_t rows;  // Of the input that it covers: one for each pixel.
  float divisor;
};

// A unit of work is a chunk of the channels of one output pixel.
struct WindowArgs {
  Window WindowOf(const Faults& faults, int64_t output_row) const {
    const int64_t line = FloorDiv(output_row, across.windows);
    const int64_t image = FloorDiv(line, down.windows);
    const Taps y = Taps::Of(down, line - image * down.windows);
    const Taps x = Taps::Of(across, output_row - line * across.windows);
    int64_t rows = y.count * x.count;
    if (faults.on("pool-drops-leftover-rows") && rows > kGroupRows) rows -= rows % kGroupRows;
    return {(image * down.pixels + y.first) * across.pixels + x.first, x.count, rows,
            static_cast<float>(y.with_padding * x.with_padding)};
  }

  Reduction reduction;
  WindowAxis down;
  WindowAxis across;
  DType input_dtype;
  DType output_dtype;
  RowPort input;
  BufferId groups;
  int64_t row_bytes;  // In a group.
  RowStream output;
};

void ReadGroup(Core& core, const WindowArgs& args, const Window& window, int64_t first,
               const RowChunks::Chunk& chunk, Bytes group) {
  const int64_t element_bytes = ElementBytes(args.input_dtype);
  const int64_t line_step = args.down.dilation * args.across.pixels;
  for (int64_t i = first; i < std::min(first + kGroupRows, window.rows); ++i) {
    const int64_t row = window.first_row + i / window.columns * line_step +
                        i % window.columns * args.across.dilation;
    ReadRow(core, args.input, row, chunk.column * element_bytes,
            group.Sub((i - first) * args.row_bytes, chunk.elements * element_bytes));
  }
}

Kernel ReadWindows(Core& core, const WindowArgs& args) {
  for (const int64_t unit : core.work()) {
    const RowChunks::Chunk chunk = args.output.chunks[unit];
    const Window window = args.WindowOf(core.faults(), chunk.row);
    for (int64_t first = 0; first < window.rows; first += kGroupRows) {
      const Bytes group = co_await core.Reserve(args.groups);
      ReadGroup(core, args, window, first, chunk, group);
      core.Push(args.groups);
    }
  }
}

void FoldGroup(const WindowArgs& args, Bytes group, int64_t rows, std::span<float> totals) {
  std::array<float, RowChunks::kMostElements> lanes;
  for (int64_t row = 0; row < rows; ++row) {
    Unpack(args.input_dtype, group.Sub(row * args.row_bytes, args.row_bytes),
           std::span<float>(lanes.data(), totals.size()));
    if (args.reduction == Reduction::kAverage) {
      for (size_t c = 0; c < totals.size(); ++c) totals[c] += lanes[c];
      continue;
    }
    for (size_t c = 0; c < totals.size(); ++c) {
      totals[c] = lanes[c] > totals[c] || std::isnan(lanes[c]) ? lanes[c] : totals[c];
    }
  }
}

Kernel FoldWindows(Core& core, const WindowArgs& args) {
  const bool averages = args.reduction == Reduction::kAverage;
  std::array<float, RowChunks::kMostElements> lanes;
  for (const int64_t unit : core.work()) {
    const RowChunks::Chunk chunk = args.output.chunks[unit];
    const Window window = args.WindowOf(core.faults(), chunk.row);
    const std::span<float> totals(lanes.data(), chunk.elements);
    std::ranges::fill(totals, averages ? 0 : -std::numeric_limits<float>::infinity());
    for (int64_t left = window.rows; left > 0; left -= kGroupRows) {
      const Bytes group = co_await core.Wait(args.groups);
      FoldGroup(args, group, std::min(left, kGroupRows), totals);
      core.Pop(args.groups);
    }
    if (averages) {
      for (float& total : totals) total /= window.divisor;
    }
    const Bytes page = co_await core.Reserve(args.output.buffer);
    Pack(args.output_dtype, totals, page);
    core.Push(args.output.buffer);
  }
}

Key KeyOf(const WindowAxis& axis) {
  return Key(axis.pixels, axis.kernel, axis.stride, axis.padding, axis.dilation, axis.windows);
}

}  // namespace

void ReduceWindows(Device& device, Reduction reduction, const WindowAxis& down,
                   const WindowAxis& across, const Tensor& x, const Tensor& output) {
  const RowChunks chunks = RowChunks::Of(output.shape());
  const int64_t window_rows = down.kernel * across.kernel;
  const char* const by_window = window_rows > kGroupRows ? kManyGroups : kOneGroup;
  Program program(chunks.chunks_per_row > 1 ? kChunkedChannels : by_window,
                  Key(reduction, KeyOf(down), KeyOf(across), x.spec, output.spec));
  const int64_t row_bytes = chunks.PageBytes(x.dtype());
  const WindowArgs args = {
      .reduction = reduction,
      .down = down,
      .across = across,
      .input_dtype = x.dtype(),
      .output_dtype = output.dtype(),
      .input = AddRowInput(program, x),
      .groups = program.AddCircularBuffer(std::min(window_rows, kGroupRows) * row_bytes, 2),
      .row_bytes = row_bytes,
      .output = AddChunkOutput(program, output)};
  program.AddKernel(ReadWindows, args);
  program.AddKernel(FoldWindows, args);
  program.AddKernel(WriteChunks, args.output);
  program.SetWork(SplitEvenly(device.chip(), chunks.units()));
  device.Launch(std::move(program));
}

std::vector<std::string> WindowVariants() { return {kOneGroup, kManyGroups, kChunkedChannels}; }

}  // namespace tilefuzz::pool
