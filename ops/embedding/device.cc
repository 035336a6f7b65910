// Embedding on the device model: each core copies rows of a row-major table, wide ones in chunks.
#include "core/case/limits.h"
#include "device_model/work_split.h"
#include "ops/layout/through_rows.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::embedding {
namespace {

// A unit of work is a chunk of the output.
struct LookUpArgs {
  RowPort indices;
  DType index_dtype;
  int64_t indices_per_row;
  BufferId index_buffer;
  RowPort table;
  int64_t table_rows;
  RowStream output;
};

int64_t ReadIndex(Core& core, const LookUpArgs& args, int64_t position) {
  const Bytes bytes = core.Scratch(args.index_buffer);
  ReadRow(core, args.indices, FloorDiv(position, args.indices_per_row),
          Remainder(position, args.indices_per_row) * bytes.size(), bytes);
  int64_t index = 0;
  Unpack(args.index_dtype, bytes, std::span(&index, 1));
  return index;
}

// An index outside the table gives zeros.
void ReadChunk(Core& core, const LookUpArgs& args, RowChunks::Chunk chunk, Bytes page) {
  const int64_t index = ReadIndex(core, args, chunk.row);
  if (index < 0 || index >= args.table_rows) return page.Fill(0);
  if (core.faults().on("embedding-uneven-chunks")) {
    chunk.elements = FloorDiv(args.output.chunks.width, args.output.chunks.chunks_per_row);
    chunk.column = chunk.column / RowChunks::kMostElements * chunk.elements;
  }
  const int64_t element_bytes = args.output.element_bytes;
  ReadRow(core, args.table, index, chunk.column * element_bytes,
          page.First(chunk.elements * element_bytes));
}

Kernel ReadTableRows(Core& core, const LookUpArgs& args) {
  for (const int64_t unit : core.work()) {
    const Bytes page = co_await core.Reserve(args.output.buffer);
    ReadChunk(core, args, args.output.chunks[unit], page);
    core.Push(args.output.buffer);
  }
}

// All three are row-major, and the output has the table's dtype.
void LookUpRows(Device& device, const Tensor& indices, const Tensor& table, const Tensor& output) {
  const bool chunked = table.shape().width() > RowChunks::kMostElements;
  Program program(chunked ? "embedding.chunks" : "embedding.rows",
                  Key(indices.spec, table.spec, output.spec));
  const LookUpArgs args = {
      .indices = AddRowInput(program, indices),
      .index_dtype = indices.dtype(),
      .indices_per_row = indices.shape().width(),
      .index_buffer = program.AddCircularBuffer(ElementBytes(indices.dtype()), 1),
      .table = AddRowInput(program, table),
      .table_rows = table.shape().height(),
      .output = AddChunkOutput(program, output)};
  program.AddKernel(ReadTableRows, args);
  program.AddKernel(WriteChunks, args.output);
  program.SetWork(SplitEvenly(device.chip(), args.output.chunks.units()));
  device.Launch(std::move(program));
}

Tensor RunEmbedding(const DeviceCall& call) {
  Device& device = call.device;
  const Tensor& indices = call.input(0);
  const Tensor& table = call.input(1);
  Require(IsInteger(indices.dtype()), "the indices must be integers");
  Require(table.shape().rank() == 2, "the table must have rank 2, not ", table.shape().rank());
  Shape shape = indices.shape();
  shape.dims().push_back(table.shape().width());
  Require(CheckShapeLimits(shape));
  const Layout wanted = FromName<Layout>(call.args.Word("layout")).value();
  Tensor output =
      device.Allocate(OutputSpec(call, {shape, table.dtype(), wanted, indices.spec.memory}));

  layout::ThroughRows(device, table.dtype(), output, [&](const Tensor& rows) {
    LookUpRows(device, layout::RowMajor(device, indices), layout::RowMajor(device, table), rows);
  });
  if (call.faults().on("embedding-mislabels-layout") && table.spec.tiled()) {
    output.spec.layout = table.spec.layout;
  }
  return output;
}

}  // namespace

DeviceFamily Plans() {
  return {{{"embedding", RunEmbedding}}, {"embedding.rows", "embedding.chunks"}};
}

}  // namespace tilefuzz::embedding
