// What these plans share: their kernels work along row-major rows, a chunk at a time.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "ops/plan/device_op.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::shipped_plans {

// The output's spec, placed as the first input is unless the step says otherwise.
TensorSpec SpecLikeInput(const DeviceCall& call, const Shape& shape, DType dtype);

// A row-major tensor of that dtype whose rows are the lines of `x` along `dim`.
Tensor LinesOf(Device& device, const Tensor& x, int dim, DType dtype);
// A temporary of that dtype for the lines of `output`, and the way back from it.
Tensor AllocateLines(Device& device, const Tensor& output, int dim, DType dtype);
void StoreLines(Device& device, const Tensor& lines, int dim, const Tensor& output);

// A row-major operand, and a buffer of one chunk that a kernel keeps to itself.
struct LineOperand {
  RowPort port;
  BufferId scratch;
  DType dtype;
  int64_t width;
};

LineOperand AddLineInput(Program& program, const Tensor& lines);
LineOperand AddLineOutput(Program& program, const Tensor& lines);

template <Lane T>
using Chunk = std::array<T, RowChunks::kMostElements>;

// Reads from `column` to the end of the chunk or the row, and returns that part of `chunk`.
template <Lane T>
std::span<T> ReadChunk(Core& core, const LineOperand& x, int64_t row, int64_t column,
                       Chunk<T>& chunk) {
  const std::span<T> values = std::span(chunk).first(std::min(std::ssize(chunk), x.width - column));
  const int64_t element_bytes = ElementBytes(x.dtype);
  const Bytes bytes = core.Scratch(x.scratch).First(std::ssize(values) * element_bytes);
  ReadRow(core, x.port, row, column * element_bytes, bytes);
  Unpack(x.dtype, bytes, values);
  return values;
}

template <Lane T>
void WriteChunk(Core& core, const LineOperand& y, int64_t row, int64_t column,
                std::span<T> values) {
  const int64_t element_bytes = ElementBytes(y.dtype);
  const Bytes bytes = core.Scratch(y.scratch).First(std::ssize(values) * element_bytes);
  Pack(y.dtype, values, bytes);
  WriteRow(core, y.port, row, column * element_bytes, bytes);
}

}  // namespace tilefuzz::shipped_plans
