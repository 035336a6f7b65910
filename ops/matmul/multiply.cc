#include "ops/matmul/multiply.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "device_model/work_split.h"
#include "ops/matmul/blocks.h"

namespace tilefuzz::matmul {
namespace {

using Block = OutputBlocks::Block;

// A block of 4 x 4 tiles fills the destination register, in which the sums stay while K is walked.
constexpr int64_t kLongestBlockSide = 4;
constexpr int64_t kBufferPages = 2;

int64_t BlockSide(int64_t tiles) { return std::min(CeilDiv(tiles, 2), kLongestBlockSide); }

struct Operand {
  // A single row or column of tiles serves all of the output's.
  int64_t TileRow(int64_t row) const { return grid.tiles_high == 1 ? 0 : row; }
  int64_t Page(const Dims& batch_position, int64_t row, int64_t column) const {
    return grid.Page(Dot(batch_position, plane_strides), TileRow(row),
                     grid.tiles_wide == 1 ? 0 : column);
  }
  Bytes Slot(Bytes block, int64_t i) const {
    return block.Sub(i * TileBytes(dtype), TileBytes(dtype));
  }

  PageStream stream;
  DType dtype;
  TileGrid grid;
  Dims plane_strides;  // Along the output's batch dims.
};

struct MultiplyArgs {
  int64_t inner_tiles() const { return a.grid.tiles_wide; }
  // The blocks of the factors that one step along K brings to a block of the output.
  Block LeftOf(const Block& block, int64_t k) const {
    return {block.plane, block.first_row, block.rows, k, std::min(inner_step, inner_tiles() - k)};
  }
  Block RightOf(const Block& block, int64_t k) const {
    return {block.plane, k, LeftOf(block, k).columns, block.first_column, block.columns};
  }

  Operand a;
  Operand b;
  std::optional<Operand> bias;
  OutputBlocks output;
  Dims batch;
  int64_t inner_step;  // In tiles.
};

void ReadBlock(Core& core, const Operand& operand, const Dims& batch_position, const Block& block,
               Bytes page) {
  for (int64_t i = 0; i < block.rows * block.columns; ++i) {
    core.Read(operand.stream.operand,
              operand.Page(batch_position, block.first_row + i / block.columns,
                           block.first_column + i % block.columns),
              operand.Slot(page, i));
  }
  core.Push(operand.stream.buffer);
}

Kernel ReadOperands(Core& core, const MultiplyArgs& args) {
  for (const int64_t unit : core.work()) {
    const Block block = args.output[unit];
    const Dims at = args.batch.Unravel(block.plane);
    for (int64_t k = 0; k < args.inner_tiles(); k += args.inner_step) {
      const Bytes left = co_await core.Reserve(args.a.stream.buffer);
      ReadBlock(core, args.a, at, args.LeftOf(block, k), left);
      const Bytes right = co_await core.Reserve(args.b.stream.buffer);
      ReadBlock(core, args.b, at, args.RightOf(block, k), right);
    }
    if (args.bias) {
      const Bytes bias = co_await core.Reserve(args.bias->stream.buffer);
      ReadBlock(core, *args.bias, at, block, bias);
    }
  }
}

// Both factors need K's padding cleared, since 0 times the other's NaN would be NaN.
bool ClearsPadding(const Faults& faults, const TileGrid& grid, int64_t row, int64_t column) {
  const bool is_last = row + 1 >= grid.tiles_high && column + 1 >= grid.tiles_wide;
  return !faults.on("matmul-skips-k-mask") &&
         (is_last || !faults.on("matmul-masks-last-tile-only"));
}

void AddProducts(const Faults& faults, const MultiplyArgs& args, const Block& block, int64_t k,
                 Bytes left_page, Bytes right_page, std::span<Tile<float>> sums) {
  const int64_t depth = args.LeftOf(block, k).columns;
  alignas(kLargestAlignment) std::array<Tile<float>, kLongestBlockSide> right;
  alignas(kLargestAlignment) Tile<float> left;
  for (int64_t step = 0; step < depth; ++step) {
    const int64_t lanes = args.a.grid.ColumnsIn(k + step);
    for (int64_t j = 0; j < block.columns; ++j) {
      Unpack(args.b.dtype, args.b.Slot(right_page, step * block.columns + j), right.at(j));
      if (ClearsPadding(faults, args.b.grid, k + step, block.first_column + j)) {
        FillPadding(right[j], lanes, kTileSide, 0);
      }
    }
    for (int64_t i = 0; i < block.rows; ++i) {
      const int64_t tile_row = args.a.TileRow(block.first_row + i);
      Unpack(args.a.dtype, args.a.Slot(left_page, i * depth + step), left);
      if (ClearsPadding(faults, args.a.grid, tile_row, k + step)) {
        FillPadding(left, kTileSide, lanes, 0);
      }
      for (int64_t j = 0; j < block.columns; ++j) {
        MultiplyAdd(left, kTileSide, args.a.grid.RowsIn(tile_row), right[j],
                    sums[i * block.columns + j]);
      }
    }
  }
}

void AddBias(const MultiplyArgs& args, Bytes page, std::span<Tile<float>> sums) {
  const Operand& bias = *args.bias;
  Tile<float> addend;
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    Unpack(bias.dtype, bias.Slot(page, i), addend);
    BroadcastInTile(addend, kTileSide, bias.grid.height == 1, bias.grid.width == 1);
    BroadcastInTile(sums[i], kTileSide, args.a.grid.height == 1, args.b.grid.width == 1);
    std::ranges::transform(sums[i], addend, sums[i].begin(), std::plus());
  }
}

Kernel MultiplyBlocks(Core& core, const MultiplyArgs& args) {
  const OutputBlocks& output = args.output;
  std::vector<Tile<float>> sums;
  for (const int64_t unit : core.work()) {
    const Block block = output[unit];
    sums.clear();
    sums.resize(block.rows * block.columns);
    for (int64_t k = 0; k < args.inner_tiles(); k += args.inner_step) {
      const Bytes left = co_await core.Wait(args.a.stream.buffer);
      const Bytes right = co_await core.Wait(args.b.stream.buffer);
      AddProducts(core.faults(), args, block, k, left, right, sums);
      core.Pop(args.a.stream.buffer);
      core.Pop(args.b.stream.buffer);
    }
    if (args.bias) {
      const Bytes bias = co_await core.Wait(args.bias->stream.buffer);
      AddBias(args, bias, sums);
      core.Pop(args.bias->stream.buffer);
    }
    for (int64_t i = 0; i < std::ssize(sums); ++i) {
      const Bytes page = co_await core.Reserve(output.stream.buffer);
      Pack(output.dtype, sums[i], output.grid.ColumnsIn(block.first_column + i % block.columns),
           page);
      core.Push(output.stream.buffer);
    }
  }
}

// A page of its circular buffer holds a block of `tiles`.
Operand AddOperand(Program& program, const Tensor& tensor, const Dims& batch, int64_t tiles) {
  const Dims planes =
      tensor.shape().dims().Slice(0, tensor.shape().rank() - 2).Lifted(batch.size());
  Dims strides = planes.Strides();
  for (int i = 0; i < planes.size(); ++i) {
    if (planes[i] == 1) strides[i] = 0;
  }
  const BufferId buffer =
      program.AddCircularBuffer(tiles * TileBytes(tensor.dtype()), kBufferPages);
  return {
      {program.AddInput(tensor), buffer}, tensor.dtype(), TileGrid::Of(tensor.shape()), strides};
}

void RequireFit(const ReuseBlocks& reuse, const TileGrid& grid, const Chip& chip) {
  const auto is_within = [](int64_t size, int64_t most) { return size >= 1 && size <= most; };
  constexpr int64_t kLongestStep = 64;
  Require(
      is_within(reuse.columns_of_cores, chip.columns) && is_within(reuse.rows_of_cores, chip.rows),
      "the config's grid does not fit the chip");
  Require(is_within(reuse.subblock_height, kLongestBlockSide) &&
              is_within(reuse.subblock_width, kLongestBlockSide) &&
              is_within(reuse.inner_step, kLongestStep) &&
              is_within(reuse.per_core_rows, grid.tiles_high),
          "a size in the config is out of range");
}

// Each core gets a run of whole blocks.
std::vector<CoreWork> SplitIntoBlocks(const ReuseBlocks& reuse, const OutputBlocks& output,
                                      const Faults& faults) {
  const int cores = reuse.columns_of_cores * reuse.rows_of_cores;
  const int64_t units_of_block =
      CeilDiv(reuse.per_core_rows, reuse.subblock_height) * output.across();
  const int64_t blocks = CeilDiv(output.units(), units_of_block);
  const int64_t each =
      units_of_block * (faults.on("matmul-one-block-per-core") ? 1 : CeilDiv(blocks, cores));
  std::vector<CoreWork> split;
  for (int i = 0; i < cores && i * each < output.units(); ++i) {
    split.push_back({{i % reuse.columns_of_cores, i / reuse.columns_of_cores},
                     {i * each, std::min(each, output.units() - i * each)}});
  }
  return split;
}

}  // namespace

void Multiply(Device& device, const Tensor& a, const Tensor& b, const std::optional<Tensor>& bias,
              const Tensor& output, const std::optional<ReuseBlocks>& reuse) {
  Require(a.shape().width() == b.shape().height(),
          "the inner dims of a matmul differ: ", a.shape().width(), " and ", b.shape().height());
  const TileGrid grid = TileGrid::Of(output.shape());
  if (grid.tiles() == 0) return;
  const Faults& faults = device.faults();
  if (reuse) RequireFit(*reuse, grid, device.chip());
  const int64_t high =
      reuse ? reuse->subblock_height
            : BlockSide(faults.on("matmul-rounds-tiles-down") ? grid.height / kTileSide
                                                              : grid.tiles_high);
  const int64_t wide = reuse ? reuse->subblock_width : BlockSide(grid.tiles_wide);
  const int64_t deep = reuse ? reuse->inner_step : BlockSide(TilesFor(a.shape().width()));
  const Dims batch = output.shape().dims().Slice(0, output.shape().rank() - 2);

  Key key(a.spec, b.spec, output.spec, high, wide, deep);
  if (bias) key.Add(bias->spec);
  Program program(std::string(reuse ? kReuseProgram : kMultiplyProgram), key);
  MultiplyArgs args = {
      .a = AddOperand(program, a, batch, high * deep),
      .b = AddOperand(program, b, batch, deep * wide),
      .output = {grid, high, wide, output.dtype(), AddPageOutput(program, output, kBufferPages)},
      .batch = batch,
      .inner_step = deep};
  if (bias) {
    args.bias = AddOperand(program, *bias, batch, high * wide);
    if (faults.on("linear-repeats-bias-row-0")) args.bias->grid.height = 1;
  }
  program.AddKernel(ReadOperands, args);
  program.AddKernel(MultiplyBlocks, args);
  program.AddKernel(WriteBlocks, args.output);
  program.SetWork(reuse ? SplitIntoBlocks(*reuse, args.output, faults)
                        : SplitEvenly(device.chip(), args.output.units()));
  device.Launch(std::move(program));
}

int64_t MultiplyBufferBytes(const TensorSpec& a, DType b, const TensorSpec& output) {
  const int64_t high = BlockSide(TilesFor(output.shape.height()));
  const int64_t wide = BlockSide(TilesFor(output.shape.width()));
  const int64_t deep = BlockSide(TilesFor(a.shape.width()));
  return kBufferPages * (high * deep * TileBytes(a.dtype) + deep * wide * TileBytes(b) +
                         high * wide * TileBytes(DType::kFloat32) + TileBytes(output.dtype));
}

}  // namespace tilefuzz::matmul
