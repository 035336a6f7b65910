// Moving any run of bytes of a row-major tensor's row, wherever its pages lie and however it is
// aligned.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.h"
#include "device_model/program.h"

namespace tilefuzz {

// A row-major operand, and a small buffer in which misaligned runs are staged.
struct RowPort {
  OperandId operand;
  BufferId staging;
};

RowPort AddRowInput(Program& program, const Tensor& tensor);
RowPort AddRowOutput(Program& program, const Tensor& tensor);

// Moves all of `local`, from byte `offset` of the row. Rows are counted over all planes.
void ReadRow(Core& core, RowPort port, int64_t row, int64_t offset, Bytes local);
void WriteRow(Core& core, RowPort port, int64_t row, int64_t offset, Bytes local);
// The same, with one row for each run.
void ReadRows(Core& core, RowPort port, Strided rows, int64_t offset, Runs local);
void WriteRows(Core& core, RowPort port, Strided rows, int64_t offset, Runs local);

// Rows cut into chunks of bounded size, so that no buffer grows with the width. A unit of work is
// one chunk.
struct RowChunks {
  static constexpr int64_t kMostElements = 1024;

  struct Chunk {
    int64_t row;
    int64_t column;
    int64_t elements;
  };

  static RowChunks Of(const Shape& shape) {
    return {shape.rows(), shape.width(), CeilDiv(shape.width(), kMostElements)};
  }

  int64_t units() const { return rows * chunks_per_row; }
  Chunk operator[](int64_t unit) const {
    const int64_t row = chunks_per_row == 1 ? unit : FloorDiv(unit, chunks_per_row);
    const int64_t column = (unit - row * chunks_per_row) * kMostElements;
    return {row, column, std::min(kMostElements, width - column)};
  }
  // Of a circular buffer's page that holds a chunk and keeps the next one aligned.
  int64_t PageBytes(DType dtype) const {
    return RoundUp(std::min(width, kMostElements) * ElementBytes(dtype), kLargestAlignment);
  }

  int64_t rows = 0;
  int64_t width = 0;
  int64_t chunks_per_row = 0;
};

// A row-major operand, and the circular buffer through which its chunks go, one to a page.
struct RowStream {
  RowPort port;
  BufferId buffer;
  RowChunks chunks;
  int64_t element_bytes;
};

// These add the operand and its buffers, but no kernel.
RowStream AddChunkInput(Program& program, const Tensor& tensor);
RowStream AddChunkOutput(Program& program, const Tensor& tensor);

Kernel ReadChunks(Core& core, const RowStream& stream);
Kernel WriteChunks(Core& core, const RowStream& stream);
// For a writer that works out its share by itself.
Kernel WriteChunksOf(Core& core, const RowStream& stream, Work work);

}  // namespace tilefuzz
