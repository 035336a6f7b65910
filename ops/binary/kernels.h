// The kernels of the combining programs, and their compile-time arguments.
#pragma once

#include <array>
#include <cstdint>

#include "ops/binary/combine.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::binary {

// Which of an input's tiles, or rows, each of the output's is made from.
struct SourceMap {
  int64_t operator[](int64_t position) const { return Dot(sizes.Unravel(position), strides); }

  Dims sizes;    // Of the output.
  Dims strides;  // Through the input: 0 along a dim that is repeated.
};

struct InputFormat {
  DType dtype = DType::kBfloat16;
  bool repeats_row = false;     // Only its first row holds data, which stands for all rows.
  bool repeats_column = false;  // Likewise.
};

// What a compute kernel does to the pages or chunks that meet in it.
struct Arithmetic {
  Combiner combiner;
  bool in_integers = false;
  int input_count = 0;
  std::array<InputFormat, kMostInputs> inputs;
  DType output_dtype = DType::kBfloat16;
  TileGrid output_grid;
};

struct TileReaderArgs {
  PageStream stream;
  SourceMap tiles;
};

struct RowReaderArgs {
  RowStream stream;
  SourceMap rows;
  RowChunks output_chunks;
};

struct StreamArgs {
  Arithmetic arithmetic;
  std::array<BufferId, kMostInputs> inputs;
  BufferId output;
};

// A unit of work is a tile of the output.
Kernel ReadSourceTiles(Core& core, const TileReaderArgs& args);
Kernel CombineTiles(Core& core, const StreamArgs& args);

// A unit of work is a chunk of the output.
Kernel ReadSourceChunks(Core& core, const RowReaderArgs& args);
Kernel CombineChunks(Core& core, const StreamArgs& args);

struct LocalOperand {
  OperandId id;
  int64_t page_stride;
};

struct ShardArgs {
  Arithmetic arithmetic;
  std::array<LocalOperand, kMostInputs> inputs;
  LocalOperand output;
  bool tiled;
  int64_t pages;  // Of a whole shard, with the holes of a short one.
  int64_t pages_wide;
  int64_t shards_wide;
};

// The unit of work is the core's own shard, which it reaches with no transfer.
Kernel CombineShard(Core& core, const ShardArgs& args);

}  // namespace tilefuzz::binary
