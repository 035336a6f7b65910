#include "ops/layout/copy.h"

#include "device_model/work_split.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::layout {
namespace {

struct GatherArgs {
  RowPort from;
  int64_t from_width;
  RowStream to;
};

// Fills each chunk of the output from however many rows of the input it spans.
Kernel GatherChunks(Core& core, const GatherArgs& args) {
  const int64_t element_bytes = args.to.element_bytes;
  for (const int64_t unit : core.work()) {
    const RowChunks::Chunk chunk = args.to.chunks[unit];
    const int64_t start = chunk.row * args.to.chunks.width + chunk.column;
    const Bytes page = co_await core.Reserve(args.to.buffer);
    for (int64_t done = 0; done < chunk.elements;) {
      const int64_t row = FloorDiv(start + done, args.from_width);
      const int64_t column = start + done - row * args.from_width;
      const int64_t count = std::min(chunk.elements - done, args.from_width - column);
      ReadRow(core, args.from, row, column * element_bytes,
              page.Sub(done * element_bytes, count * element_bytes));
      done += count;
    }
    core.Push(args.to.buffer);
  }
}

// Unlike WriteChunks, it has a count of its own for what it expects from the reader.
Kernel WriteGathered(Core& core, const GatherArgs& args) {
  Work work = core.work();
  if (core.faults().on("reshape-writer-counts-input")) {
    work.count = CeilDiv(work.count * args.to.chunks.width, args.from_width);
  }
  return WriteChunksOf(core, args.to, work);
}

}  // namespace

void CopyPages(Device& device, const Tensor& x, const Tensor& output) {
  Key key(x.dtype(), x.spec.layout, x.spec.memory, output.spec.memory);
  if (!device.faults().on("cache-keys-on-shard-spec")) key.Add(x.spec).Add(output.spec);
  Program program("copy.pages", key);
  const int64_t page_bytes = x.page_grid().page_bytes;
  const int64_t step = device.faults().on("reshard-steps-by-payload")
                           ? page_bytes
                           : RoundUp(page_bytes, device.chip().granularity);
  const BufferId buffer = program.AddCircularBuffer(step, 2);
  program.AddKernel(ReadPages, {program.AddInput(x), buffer});
  program.AddKernel(WritePages, {program.AddOutput(output), buffer});
  program.SetWork(SplitEvenly(device.chip(), x.page_grid().pages()));
  device.Launch(std::move(program));
}

void CopyRows(Device& device, const Tensor& x, const Tensor& output) {
  Program program("copy.rows", Key(x.spec, output.spec));
  const GatherArgs args = {AddRowInput(program, x), x.shape().width(),
                           AddChunkOutput(program, output)};
  program.AddKernel(GatherChunks, args);
  program.AddKernel(WriteGathered, args);
  program.SetWork(SplitEvenly(device.chip(), args.to.chunks.units()));
  device.Launch(std::move(program));
}

}  // namespace tilefuzz::layout
