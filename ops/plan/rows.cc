#include "ops/plan/rows.h"

#include <optional>

namespace tilefuzz {
namespace {

constexpr int64_t kStagingBytes = 512;

BufferId AddStaging(Program& program) {
  return program.AddCircularBuffer(kStagingBytes + kLargestAlignment, 1);
}

// Cuts the runs at the ends of pages, and calls move(pages, offset, parts, staging). `staging` is
// absent if the parts can move directly; otherwise it is aligned like their remote ends.
template <typename Move>
void ForEachPart(Core& core, RowPort port, Strided rows, int64_t offset, Runs local, Move move) {
  const PageGrid& grid = core.page_grid(port.operand);
  if (offset < 0 || local.size() > grid.pages_wide * grid.page_bytes - offset) {
    ReportViolation("a transfer of ", local.size(), " bytes at offset ", offset,
                    " overruns a row of ", grid.pages_wide * grid.page_bytes);
  }
  const int64_t mask = core.alignment(port.operand) - 1;
  for (int64_t done = 0, size = 0; done < local.size(); done += size) {
    const int64_t column = grid.pages_wide == 1 ? 0 : (offset + done) / grid.page_bytes;
    const int64_t inside = offset + done - column * grid.page_bytes;
    const Strided pages = {rows.first * grid.pages_wide + column, rows.step * grid.pages_wide};
    const int64_t skew = reinterpret_cast<intptr_t>(local[0].data()) + done - inside;
    size = std::min(local.size() - done, grid.page_bytes - inside);
    if (((skew | local.pitch()) & mask) == 0) {
      move(pages, inside, local.PartOfEach(done, size), std::optional<Runs>());
      continue;
    }
    size = std::min(size, kStagingBytes);
    const Strided staged = {inside & mask, (size + mask) & ~mask};
    const int64_t at_once = local.count() == 1 ? 1 : kStagingBytes / staged.step;
    for (int64_t i = 0; i < local.count(); i += at_once) {
      const int64_t count = std::min(at_once, local.count() - i);
      move(pages.From(i), inside, local.PartOfEach(done, size).Some(i, count),
           std::optional(Runs(core.Scratch(port.staging), staged, count, size)));
    }
  }
}

RowStream AddChunkBuffer(Program& program, RowPort port, const Tensor& tensor) {
  const RowChunks chunks = RowChunks::Of(tensor.shape());
  return {port, program.AddCircularBuffer(chunks.PageBytes(tensor.dtype()), 2), chunks,
          ElementBytes(tensor.dtype())};
}

}  // namespace

RowPort AddRowInput(Program& program, const Tensor& tensor) {
  return {program.AddInput(tensor), AddStaging(program)};
}

RowPort AddRowOutput(Program& program, const Tensor& tensor) {
  return {program.AddOutput(tensor), AddStaging(program)};
}

[[gnu::flatten]] void ReadRows(Core& core, RowPort port, Strided rows, int64_t offset, Runs local) {
  ForEachPart(core, port, rows, offset, local,
              [&](Strided pages, int64_t at, Runs parts, std::optional<Runs> staging) {
                core.Read(port.operand, pages, staging.value_or(parts), at);
                if (staging) parts.CopyFrom(*staging);
              });
}

[[gnu::flatten]] void WriteRows(Core& core, RowPort port, Strided rows, int64_t offset,
                                Runs local) {
  ForEachPart(core, port, rows, offset, local,
              [&](Strided pages, int64_t at, Runs parts, std::optional<Runs> staging) {
                if (staging) staging->CopyFrom(parts);
                core.Write(port.operand, pages, staging.value_or(parts), at);
              });
}

[[gnu::flatten]] void ReadRow(Core& core, RowPort port, int64_t row, int64_t offset, Bytes local) {
  ReadRows(core, port, {row}, offset, Runs(local));
}

[[gnu::flatten]] void WriteRow(Core& core, RowPort port, int64_t row, int64_t offset, Bytes local) {
  WriteRows(core, port, {row}, offset, Runs(local));
}

RowStream AddChunkInput(Program& program, const Tensor& tensor) {
  return AddChunkBuffer(program, AddRowInput(program, tensor), tensor);
}

RowStream AddChunkOutput(Program& program, const Tensor& tensor) {
  return AddChunkBuffer(program, AddRowOutput(program, tensor), tensor);
}

Kernel ReadChunks(Core& core, const RowStream& stream) {
  for (const int64_t unit : core.work()) {
    const RowChunks::Chunk chunk = stream.chunks[unit];
    const Bytes page = co_await core.Reserve(stream.buffer);
    ReadRow(core, stream.port, chunk.row, chunk.column * stream.element_bytes,
            page.First(chunk.elements * stream.element_bytes));
    core.Push(stream.buffer);
  }
}

Kernel WriteChunksOf(Core& core, const RowStream& stream, Work work) {
  for (const int64_t unit : work) {
    const Bytes page = co_await core.Wait(stream.buffer);
    const RowChunks::Chunk chunk = stream.chunks[unit];
    WriteRow(core, stream.port, chunk.row, chunk.column * stream.element_bytes,
             page.First(chunk.elements * stream.element_bytes));
    core.Pop(stream.buffer);
  }
}

Kernel WriteChunks(Core& core, const RowStream& stream) {
  return WriteChunksOf(core, stream, core.work());
}

}  // namespace tilefuzz
