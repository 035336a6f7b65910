#include "ops/kernels/rows.h"

namespace tilefuzz {
namespace {

constexpr int64_t kStagingBytes = 512;

BufferId AddStaging(Program& program) {
  return program.AddCircularBuffer(kStagingBytes + kLargestAlignment, 1);
}

// Cuts the run at the ends of pages, and calls move(page, offset, part, detour). `detour` is empty
// if the part can go directly; otherwise it is as large as the part, and aligned like its far end.
template <typename Move>
void ForEachPart(Core& core, RowPort port, int64_t row, int64_t offset, Bytes local, Move move) {
  const PageGrid& grid = core.page_grid(port.operand);
  if (offset < 0 || local.size() > grid.pages_wide * grid.page_bytes - offset) {
    ReportViolation("a transfer of ", local.size(), " bytes at offset ", offset,
                    " overruns a row of ", grid.pages_wide * grid.page_bytes);
  }
  const int64_t mask = core.alignment(port.operand) - 1;
  const auto is_aligned = [mask](const std::byte* near, int64_t far) {
    return ((reinterpret_cast<intptr_t>(near) - far) & mask) == 0;
  };
  if (grid.pages_wide == 1 && local.size() > 0 && is_aligned(local.data(), offset)) {
    return move(row, offset, local, Bytes());
  }
  for (int64_t done = 0; done < local.size();) {
    const int64_t column = grid.pages_wide == 1 ? 0 : (offset + done) / grid.page_bytes;
    const int64_t inside = offset + done - column * grid.page_bytes;
    int64_t size = std::min(local.size() - done, grid.page_bytes - inside);
    Bytes detour;
    if (!is_aligned(local.data() + done, inside)) {
      size = std::min(size, kStagingBytes);
      detour = core.Scratch(port.staging).Sub(inside & mask, size);
    }
    move(row * grid.pages_wide + column, inside, local.Sub(done, size), detour);
    done += size;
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

[[gnu::flatten]] void ReadRow(Core& core, RowPort port, int64_t row, int64_t offset, Bytes local) {
  ForEachPart(core, port, row, offset, local,
              [&](int64_t page, int64_t at, Bytes part, Bytes detour) {
                core.Read(port.operand, page, detour.size() > 0 ? detour : part, at);
                part.CopyFrom(detour);
              });
}

[[gnu::flatten]] void WriteRow(Core& core, RowPort port, int64_t row, int64_t offset, Bytes local) {
  ForEachPart(core, port, row, offset, local,
              [&](int64_t page, int64_t at, Bytes part, Bytes detour) {
                if (detour.size() > 0) detour.CopyFrom(part);
                core.Write(port.operand, page, detour.size() > 0 ? detour : part, at);
              });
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
