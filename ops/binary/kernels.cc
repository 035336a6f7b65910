#include "ops/binary/kernels.h"

#include <algorithm>

namespace tilefuzz::binary {
namespace {

static_assert(RowChunks::kMostElements <= kTileElements, "a chunk must fit the lanes of a tile");

using Pages = std::array<Bytes, kMostInputs>;

// Calls unpack(input, lanes), which fills `unpacked` lanes, for each input, and combines the first
// `count`. A mask goes through floats, which lose no value to 0.
template <Lane T, typename UnpackInput>
void Evaluate(const Arithmetic& arithmetic, int64_t unpacked, int64_t count, Lanes<T>& lanes,
              UnpackInput unpack) {
  const Combiner& combiner = arithmetic.combiner;
  if (combiner.first_is_mask) {
    Tile<float> mask;
    unpack(0, mask);
    for (int64_t i = 0; i < unpacked; ++i) lanes[0][i] = mask[i] != 0 ? 1 : 0;
  }
  for (int i = combiner.first_is_mask ? 1 : 0; i < arithmetic.input_count; ++i) unpack(i, lanes[i]);
  if constexpr (std::same_as<T, float>) {
    combiner.on_floats(lanes, count);
  } else {
    combiner.on_integers(lanes, count);
    const DType dtype = arithmetic.inputs[arithmetic.input_count - 1].dtype;
    for (int64_t i = 0; i < count; ++i) lanes[0][i] = WrapInteger(dtype, lanes[0][i]);
  }
}

template <Lane T>
void CombineTileAs(const Arithmetic& arithmetic, const Pages& from, int64_t rows, int64_t columns,
                   Bytes to) {
  alignas(kLargestAlignment) Lanes<T> lanes;
  Evaluate(arithmetic, kTileElements, rows * kTileSide, lanes, [&](int i, auto& tile) {
    const InputFormat& format = arithmetic.inputs[i];
    Unpack(format.dtype, from[i], tile);
    BroadcastInTile(tile, rows, format.repeats_row, format.repeats_column);
  });
  Pack(arithmetic.output_dtype, lanes[0], columns, to);
}

template <Lane T>
void CombineRunAs(const Arithmetic& arithmetic, const Pages& from, int64_t elements, Bytes to) {
  const auto part = [](Bytes bytes, DType dtype, int64_t first) {
    const int64_t offset = first * ElementBytes(dtype);
    return bytes.Sub(offset, bytes.size() - offset);
  };
  alignas(kLargestAlignment) Lanes<T> lanes;
  for (int64_t done = 0; done < elements; done += kTileElements) {
    const int64_t count = std::min(kTileElements, elements - done);
    Evaluate(arithmetic, count, count, lanes, [&]<Lane U>(int i, Tile<U>& run) {
      const DType dtype = arithmetic.inputs[i].dtype;
      const bool repeats_column = arithmetic.inputs[i].repeats_column;
      Unpack(dtype, part(from[i], dtype, done),
             std::span<U>(run.data(), repeats_column ? 1 : count));
      if (repeats_column) std::fill_n(run.begin() + 1, count - 1, run[0]);
    });
    Pack(arithmetic.output_dtype, std::span<T>(lanes[0].data(), count),
         part(to, arithmetic.output_dtype, done));
  }
}

void CombineTile(const Arithmetic& arithmetic, const Pages& from, int64_t rows, int64_t tile_column,
                 Bytes to) {
  (arithmetic.in_integers ? CombineTileAs<int64_t>
                          : CombineTileAs<float>)(arithmetic, from, rows,
                                                  arithmetic.output_grid.ColumnsIn(tile_column),
                                                  to);
}

void CombineRun(const Arithmetic& arithmetic, const Pages& from, int64_t elements, Bytes to) {
  (arithmetic.in_integers ? CombineRunAs<int64_t> : CombineRunAs<float>)(arithmetic, from, elements,
                                                                         to);
}

// For each unit, waits for a page of every input and calls combine(unit, from, to).
template <typename CombinePages>
Kernel CombineStreams(Core& core, const StreamArgs& args, CombinePages combine) {
  const int inputs = args.arithmetic.input_count;
  for (const int64_t unit : core.work()) {
    Pages from;
    for (int i = 0; i < inputs; ++i) from[i] = co_await core.Wait(args.inputs[i]);
    const Bytes to = co_await core.Reserve(args.output);
    combine(unit, from, to);
    for (int i = 0; i < inputs; ++i) core.Pop(args.inputs[i]);
    core.Push(args.output);
  }
}

}  // namespace

Kernel ReadSourceTiles(Core& core, const TileReaderArgs& args) {
  const auto [operand, buffer] = args.stream;
  for (const int64_t tile : core.work()) {
    const Bytes slot = co_await core.Reserve(buffer);
    core.Read(operand, args.tiles[tile], slot.First(core.page_grid(operand).page_bytes));
    core.Push(buffer);
  }
}

Kernel CombineTiles(Core& core, const StreamArgs& args) {
  return CombineStreams(core, args, [&args](int64_t tile, const Pages& from, Bytes to) {
    const TileGrid& grid = args.arithmetic.output_grid;
    CombineTile(args.arithmetic, from, grid.RowsIn(grid.RowOf(tile)), grid.ColumnOf(tile), to);
  });
}

Kernel ReadSourceChunks(Core& core, const RowReaderArgs& args) {
  const RowStream& stream = args.stream;
  for (const int64_t unit : core.work()) {
    RowChunks::Chunk chunk = args.output_chunks[unit];
    if (stream.chunks.width == 1) chunk = {chunk.row, 0, 1};
    const Bytes page = co_await core.Reserve(stream.buffer);
    ReadRow(core, stream.port, args.rows[chunk.row], chunk.column * stream.element_bytes,
            page.First(chunk.elements * stream.element_bytes));
    core.Push(stream.buffer);
  }
}

Kernel CombineChunks(Core& core, const StreamArgs& args) {
  const RowChunks chunks = RowChunks::Of({args.arithmetic.output_grid.width});
  return CombineStreams(core, args, [&args, chunks](int64_t unit, const Pages& from, Bytes to) {
    CombineRun(args.arithmetic, from, chunks[unit].elements, to);
  });
}

Kernel CombineShard(Core& core, const ShardArgs& args) {
  const int64_t first_column = Remainder(core.work().first, args.shards_wide) * args.pages_wide;
  for (int64_t page = 0; page < args.pages; ++page) {
    Pages from;
    for (int i = 0; i < args.arithmetic.input_count; ++i) {
      const auto [id, stride] = args.inputs[i];
      from[i] = core.ReadLocal(id, page * stride, core.page_grid(id).page_bytes);
    }
    const auto [id, stride] = args.output;
    const Bytes to = core.WriteLocal(id, page * stride, core.page_grid(id).page_bytes);
    if (args.tiled) {
      CombineTile(args.arithmetic, from, kTileSide, first_column + page % args.pages_wide, to);
    } else {
      CombineRun(args.arithmetic, from, core.page_grid(args.inputs[0].id).page_width, to);
    }
  }
  co_return;
}

}  // namespace tilefuzz::binary
