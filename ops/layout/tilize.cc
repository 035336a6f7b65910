#include "ops/layout/tilize.h"

#include "core/tensor/sharding.h"
#include "device_model/work_split.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::layout {
namespace {

constexpr int64_t kWidestBlockInTiles = 8;

// A unit of work is a block: one tile high, and a few wide. Its rows are one page of `row_buffer`.
struct Blocks {
  struct Block {
    int64_t first_tile;
    int64_t tiles;
    int64_t first_row;  // Counted over all planes, without their padding.
    int64_t rows;
    int64_t first_column;
    int64_t columns;
  };

  Block operator[](int64_t unit) const {
    const int64_t band = FloorDiv(unit, blocks_wide);
    const int64_t tile_row = Remainder(band, grid.tiles_high);
    const int64_t tile_column = (unit - band * blocks_wide) * width_in_tiles;
    const int64_t first_column = tile_column * kTileSide;
    return {band * grid.tiles_wide + tile_column,
            std::min(width_in_tiles, grid.tiles_wide - tile_column),
            band / grid.tiles_high * rows_per_plane + tile_row * kTileSide,
            grid.RowsIn(tile_row),
            first_column,
            std::min(width_in_tiles * kTileSide, grid.width - first_column)};
  }

  int64_t row_bytes() const { return width_in_tiles * kTileSide * ElementBytes(row_dtype); }
  // Where the first `count` rows of one of a block's tiles start.
  std::byte* RowsOfTile(Bytes block, int64_t tile, int64_t count) const {
    const int64_t bytes = kTileSide * ElementBytes(row_dtype);
    return block.Sub(tile * bytes, std::max<int64_t>(count - 1, 0) * row_bytes() + bytes).data();
  }

  TileGrid grid;
  int64_t rows_per_plane;
  int64_t width_in_tiles;
  int64_t blocks_wide;
  DType row_dtype;
  DType tile_dtype;
  RowPort rows;
  BufferId row_buffer;
  PageStream tiles;
};

Kernel ReadRowsOfBlocks(Core& core, const Blocks& args) {
  const int64_t element_bytes = ElementBytes(args.row_dtype);
  for (const int64_t unit : core.work()) {
    const Blocks::Block block = args[unit];
    const Bytes page = co_await core.Reserve(args.row_buffer);
    ReadRows(core, args.rows, {block.first_row}, block.first_column * element_bytes,
             Runs(page, {0, args.row_bytes()}, block.rows, block.columns * element_bytes));
    core.Push(args.row_buffer);
  }
}

template <Lane T>
Kernel TilizeBlocks(Core& core, const Blocks& args) {
  Tile<T> tile;
  for (const int64_t unit : core.work()) {
    const Blocks::Block block = args[unit];
    const Bytes page = co_await core.Wait(args.row_buffer);
    for (int64_t t = 0; t < block.tiles; ++t) {
      const std::byte* const rows = args.RowsOfTile(page, t, kTileSide);
      const Bytes packed = co_await core.Reserve(args.tiles.buffer);
      if (args.row_dtype == args.tile_dtype) {
        CopyRowsToTile(args.row_dtype, rows, args.row_bytes(),
                       packed.First(TileBytes(args.tile_dtype)).data());
      } else {
        UnpackRows(args.row_dtype, rows, args.row_bytes(), tile);
        Pack(args.tile_dtype, tile, TileGrid::LanesIn(block.columns, t), packed);
      }
      core.Push(args.tiles.buffer);
    }
    core.Pop(args.row_buffer);
  }
}

Kernel WriteTilesOfBlocks(Core& core, const Blocks& args) {
  for (const int64_t unit : core.work()) {
    const Blocks::Block block = args[unit];
    for (int64_t t = 0; t < block.tiles; ++t) {
      core.Write(args.tiles.operand, block.first_tile + t, co_await core.Wait(args.tiles.buffer));
      core.Pop(args.tiles.buffer);
    }
  }
}

Kernel ReadTilesOfBlocks(Core& core, const Blocks& args) {
  for (const int64_t unit : core.work()) {
    const Blocks::Block block = args[unit];
    for (int64_t t = 0; t < block.tiles; ++t) {
      core.Read(args.tiles.operand, block.first_tile + t, co_await core.Reserve(args.tiles.buffer));
      core.Push(args.tiles.buffer);
    }
  }
}

template <Lane T>
Kernel UntilizeBlocks(Core& core, const Blocks& args) {
  Tile<T> tile;
  for (const int64_t unit : core.work()) {
    const Blocks::Block block = args[unit];
    const Bytes page = co_await core.Reserve(args.row_buffer);
    for (int64_t t = 0; t < block.tiles; ++t) {
      const Bytes packed = co_await core.Wait(args.tiles.buffer);
      std::byte* const rows = args.RowsOfTile(page, t, block.rows);
      if (args.row_dtype == args.tile_dtype) {
        CopyTileToRows(args.row_dtype, packed.First(TileBytes(args.tile_dtype)).data(), block.rows,
                       args.row_bytes(), rows);
      } else {
        Unpack(args.tile_dtype, packed, tile);
        PackRows(args.row_dtype, tile, block.rows, args.row_bytes(), rows);
      }
      core.Pop(args.tiles.buffer);
    }
    core.Push(args.row_buffer);
  }
}

Kernel WriteRowsOfBlocks(Core& core, const Blocks& args) {
  const int64_t element_bytes = ElementBytes(args.row_dtype);
  for (const int64_t unit : core.work()) {
    const Blocks::Block block = args[unit];
    const int64_t crop = args.grid.tiles_wide * kTileSide - args.grid.width;
    const int64_t columns = core.faults().on("untilize-crops-every-block")
                                ? block.tiles * kTileSide - crop
                                : block.columns;
    const Bytes page = co_await core.Wait(args.row_buffer);
    WriteRows(core, args.rows, {block.first_row}, block.first_column * element_bytes,
              Runs(page, {0, args.row_bytes()}, block.rows, columns * element_bytes));
    core.Pop(args.row_buffer);
  }
}

Blocks PlanBlocks(const Device& device, Program& program, const Tensor& rows, const Tensor& tiles) {
  Blocks blocks = {.grid = TileGrid::Of(rows.shape()),
                   .rows_per_plane = rows.shape().height(),
                   .row_dtype = rows.dtype(),
                   .tile_dtype = tiles.dtype()};
  blocks.width_in_tiles = std::clamp<int64_t>(blocks.grid.tiles_wide, 1, kWidestBlockInTiles);
  blocks.blocks_wide = CeilDiv(blocks.grid.tiles_wide, blocks.width_in_tiles);
  blocks.row_buffer = program.AddCircularBuffer(kTileSide * blocks.row_bytes(), 1);
  program.SetWork(SplitWithCliff(device.chip(),
                                 blocks.grid.planes * blocks.grid.tiles_high * blocks.blocks_wide));
  return blocks;
}

}  // namespace

void Tilize(Device& device, const Tensor& rows, const Tensor& tiles) {
  Program program("tilize", Key(rows.spec, tiles.spec));
  Blocks args = PlanBlocks(device, program, rows, tiles);
  if (device.faults().on("tilize-assumes-rank-4") && tiles.spec.memory.sharded() &&
      ShardCutOf(tiles.spec).uneven()) {
    args.grid = TileGrid::Of({args.grid.planes, rows.shape()[2], rows.shape()[3]});
  }
  args.rows = AddRowInput(program, rows);
  args.tiles = AddPageOutput(program, tiles);
  program.AddKernel(ReadRowsOfBlocks, args);
  program.AddKernel(IsInteger(rows.dtype()) ? TilizeBlocks<int64_t> : TilizeBlocks<float>, args);
  program.AddKernel(WriteTilesOfBlocks, args);
  device.Launch(std::move(program));
}

void Untilize(Device& device, const Tensor& tiles, const Tensor& rows) {
  Program program("untilize", Key(tiles.spec, rows.spec));
  Blocks args = PlanBlocks(device, program, rows, tiles);
  if (device.faults().on("untilize-keeps-padding-rows")) {
    args.rows_per_plane = tiles.padded_shape().height();
  }
  args.tiles = AddPageInput(program, tiles);
  args.rows = AddRowOutput(program, rows);
  program.AddKernel(ReadTilesOfBlocks, args);
  program.AddKernel(IsInteger(tiles.dtype()) ? UntilizeBlocks<int64_t> : UntilizeBlocks<float>,
                    args);
  program.AddKernel(WriteRowsOfBlocks, args);
  device.Launch(std::move(program));
}

}  // namespace tilefuzz::layout
