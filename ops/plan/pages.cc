#include "ops/plan/pages.h"

namespace tilefuzz {

PageStream AddPageInput(Program& program, const Tensor& tensor, int64_t pages) {
  return {program.AddInput(tensor),
          program.AddCircularBuffer(tensor.allocation->map()->stride(), pages)};
}

PageStream AddPageOutput(Program& program, const Tensor& tensor, int64_t pages) {
  return {program.AddOutput(tensor),
          program.AddCircularBuffer(tensor.allocation->map()->stride(), pages)};
}

Kernel ReadPages(Core& core, const PageStream& stream) {
  for (const int64_t page : core.work()) {
    const Bytes slot = co_await core.Reserve(stream.buffer);
    core.Read(stream.operand, page, slot.First(core.page_grid(stream.operand).page_bytes));
    core.Push(stream.buffer);
  }
}

Kernel WritePages(Core& core, const PageStream& stream) {
  for (const int64_t page : core.work()) {
    const Bytes slot = co_await core.Wait(stream.buffer);
    core.Write(stream.operand, page, slot.First(core.page_grid(stream.operand).page_bytes));
    core.Pop(stream.buffer);
  }
}

}  // namespace tilefuzz
