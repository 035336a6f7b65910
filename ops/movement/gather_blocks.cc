// A row-major permutation that moves the last dim. Square blocks are read from rows of the input,
// transposed in L1, and written to rows of the output.
#include <algorithm>
#include <cstring>

#include "device_model/work_split.h"
#include "ops/movement/gather.h"
#include "ops/plan/pages.h"

namespace tilefuzz::movement {
namespace {

struct BlockArgs {
  // A block is as large as a tile. In the input its lines are rows; in the output, columns.
  struct Block {
    int64_t first_line;
    int64_t lines;
    int64_t first_lane;
    int64_t lanes;
  };

  Block At(const Walk& walk) const {
    const int64_t down = walk.position(-1);
    const int64_t across = walk.position(lane_dim);
    return {down * kTileSide, TileGrid::LanesIn(output_width, down), across * kTileSide,
            TileGrid::LanesIn(input_width, across)};
  }
  Bytes Row(Bytes block, int64_t row, int64_t elements) const {
    return block.Sub(row * kTileSide * element_bytes, elements * element_bytes);
  }

  Units units;   // Its walk gives a block's first row on each side.
  int lane_dim;  // The output's dim that was the input's last.
  int64_t input_width;
  int64_t output_width;
  int64_t input_row_step;  // From one row of a block to the next.
  int64_t output_row_step;
  int64_t element_bytes;
  RowPort from;
  RowPort to;
  BufferId read;
  BufferId transposed;
};

Kernel ReadBlocks(Core& core, const BlockArgs& args) {
  for (Walk walk(args.units, core.work()); !walk.done(); walk.Advance()) {
    const BlockArgs::Block block = args.At(walk);
    const int64_t first_row = walk.Source();
    const Bytes page = co_await core.Reserve(args.read);
    for (int64_t line = 0; line < block.lines; ++line) {
      ReadRow(core, args.from, first_row + line * args.input_row_step,
              block.first_lane * args.element_bytes, args.Row(page, line, block.lanes));
    }
    core.Push(args.read);
  }
}

template <int64_t kElementBytes>
void TransposeBlock(const BlockArgs::Block& block, Bytes from, Bytes to) {
  const std::byte* const source = from.First(kTileElements * kElementBytes).data();
  std::byte* const target = to.First(kTileElements * kElementBytes).data();
  for (int64_t lane = 0; lane < block.lanes; ++lane) {
    for (int64_t line = 0; line < block.lines; ++line) {
      std::memcpy(target + (lane * kTileSide + line) * kElementBytes,
                  source + (line * kTileSide + lane) * kElementBytes, kElementBytes);
    }
  }
}

Kernel TransposeBlocks(Core& core, const BlockArgs& args) {
  const auto transpose = args.element_bytes == 1   ? TransposeBlock<1>
                         : args.element_bytes == 2 ? TransposeBlock<2>
                                                   : TransposeBlock<4>;
  for (Walk walk(args.units, core.work()); !walk.done(); walk.Advance()) {
    const Bytes from = co_await core.Wait(args.read);
    const Bytes to = co_await core.Reserve(args.transposed);
    transpose(args.At(walk), from, to);
    core.Pop(args.read);
    core.Push(args.transposed);
  }
}

Kernel WriteBlocks(Core& core, const BlockArgs& args) {
  for (Walk walk(args.units, core.work()); !walk.done(); walk.Advance()) {
    const BlockArgs::Block block = args.At(walk);
    const int64_t first_row = walk.Destination();
    const Bytes page = co_await core.Wait(args.transposed);
    for (int64_t lane = 0; lane < block.lanes; ++lane) {
      WriteRow(core, args.to, first_row + lane * args.output_row_step,
               block.first_line * args.element_bytes, args.Row(page, lane, block.lines));
    }
    core.Pop(args.transposed);
  }
}

}  // namespace

void GatherBlocks(Device& device, std::string_view family, const Gather& gather, const Tensor& x,
                  const Tensor& output) {
  Program program(Cat(family, ".blocks"), Key(x.spec, output.spec, gather.key()));
  const auto lane_dim = static_cast<int>(std::ranges::find(gather.axes(), -1, &Axis::source_dim) -
                                         gather.axes().begin());
  const Units rows = Units::Chunks(gather, x.shape(), output.shape());
  const int64_t block_bytes = kTileElements * ElementBytes(x.dtype());
  BlockArgs args = {.units = rows,
                    .lane_dim = lane_dim,
                    .input_width = x.shape().width(),
                    .output_width = output.shape().width(),
                    .input_row_step = rows.input_strides[-1],
                    .output_row_step = rows.output_strides[lane_dim],
                    .element_bytes = ElementBytes(x.dtype()),
                    .from = AddRowInput(program, x),
                    .to = AddRowOutput(program, output),
                    .read = program.AddCircularBuffer(block_bytes, 1),
                    .transposed = program.AddCircularBuffer(block_bytes, 1)};
  for (const int dim : {lane_dim, -1}) {
    args.units.gather[dim].size = TilesFor(gather[dim].size);
    args.units.input_strides[dim] *= kTileSide;
    args.units.output_strides[dim] *= kTileSide;
  }
  program.AddKernel(ReadBlocks, args);
  program.AddKernel(TransposeBlocks, args);
  program.AddKernel(WriteBlocks, args);
  program.SetWork(SplitWithCliff(device.chip(), args.units.count()));
  device.Launch(std::move(program));
}

}  // namespace tilefuzz::movement
