// A gather in which each row of the output comes from one row of the input, chunk by chunk.
#include <algorithm>

#include "device_model/work_split.h"
#include "ops/movement/gather.h"
#include "ops/plan/pages.h"

namespace tilefuzz::movement {
namespace {

struct RowArgs {
  // The columns of the chunk at which a walk stands.
  Work Columns(const Walk& walk) const {
    const int64_t first = walk.position(-1) * units.gather.chunk_elements;
    return {first, std::min(units.gather.chunk_elements, width.size - first)};
  }
  int64_t element_bytes() const { return ElementBytes(dtype); }
  Bytes Elements(Bytes bytes, int64_t first, int64_t count) const {
    return bytes.Sub(first * element_bytes(), count * element_bytes());
  }

  Units units;
  Axis width;  // In elements.
  DType dtype;
  RowPort from;
  RowPort to;
  BufferId chunks;
  BufferId span;  // For a piece of the input's row, from which a step picks.
};

// Fills `bytes` with copies of its first `pattern_bytes`.
void Replicate(Bytes bytes, int64_t pattern_bytes) {
  for (int64_t done = pattern_bytes; done < bytes.size(); done *= 2) {
    const int64_t size = std::min(done, bytes.size() - done);
    bytes.Sub(done, size).CopyFrom(bytes.First(size));
  }
}

void WriteFill(const RowArgs& args, Bytes chunk) {
  double fill = args.units.gather.fill;
  Pack(args.dtype, std::span(&fill, 1), chunk);
  Replicate(chunk, args.element_bytes());
}

void ReadWithStep(Core& core, const RowArgs& args, int64_t row, int64_t column, Bytes run) {
  const int64_t step = args.width.step;
  const int64_t count = run.size() / args.element_bytes();
  const int64_t picks_per_span = CeilDiv(RowChunks::kMostElements, step);
  const Bytes span = core.Scratch(args.span);
  for (int64_t done = 0; done < count; done += picks_per_span) {
    const int64_t picks = std::min(picks_per_span, count - done);
    ReadRow(core, args.from, row, (column + done * step) * args.element_bytes(),
            args.Elements(span, 0, (picks - 1) * step + 1));
    for (int64_t i = 0; i < picks; ++i) {
      args.Elements(run, done + i, 1).CopyFrom(args.Elements(span, i * step, 1));
    }
  }
}

// Reads the positions from `first` on, none of which is fill. One period is read, in at most two
// parts, and the rest is copied from it.
void ReadRun(Core& core, const RowArgs& args, int64_t row, int64_t first, Bytes run) {
  const Axis& width = args.width;
  const int64_t column = width.Source(first);
  if (width.step != 1) return ReadWithStep(core, args, row, column, run);
  const int64_t distinct = std::min(run.size() / args.element_bytes(), width.period);
  const int64_t head = std::min(distinct, width.period - (column - width.start));
  ReadRow(core, args.from, row, column * args.element_bytes(), args.Elements(run, 0, head));
  ReadRow(core, args.from, row, width.start * args.element_bytes(),
          args.Elements(run, head, distinct - head));
  Replicate(run, distinct * args.element_bytes());
}

void ReadChunk(Core& core, const RowArgs& args, const Walk& walk, Bytes page) {
  const Work columns = args.Columns(walk);
  const int64_t row = walk.Source();
  const int64_t first = std::max(columns.first, args.width.before);
  const int64_t end = std::min(columns.first + columns.count, args.width.before + args.width.count);
  const int64_t taken = row == Axis::kFill ? 0 : end - first;
  if (taken < columns.count) WriteFill(args, args.Elements(page, 0, columns.count));
  if (taken <= 0) return;
  int64_t offset = (first - columns.first) * args.element_bytes();
  if (core.faults().on("pad-rounds-destination-down")) {
    offset = RoundDown(offset, core.alignment(args.from.operand));
  }
  ReadRun(core, args, row, first, page.Sub(offset, taken * args.element_bytes()));
}

Kernel ReadRows(Core& core, const RowArgs& args) {
  for (Walk walk = Walk::OfReader(args.units, core.work()); !walk.done(); walk.Advance()) {
    const Bytes page = co_await core.Reserve(args.chunks);
    ReadChunk(core, args, walk, page);
    core.Push(args.chunks);
  }
}

Kernel WriteRows(Core& core, const RowArgs& args) {
  for (Walk walk(args.units, core.work()); !walk.done(); walk.Advance()) {
    const Bytes page = co_await core.Wait(args.chunks);
    const Work columns = args.Columns(walk);
    WriteRow(core, args.to, walk.Destination(),
             (args.width.origin + columns.first) * args.element_bytes(),
             args.Elements(page, 0, columns.count));
    core.Pop(args.chunks);
  }
}

}  // namespace

void GatherRows(Device& device, std::string_view family, const Gather& gather, const Tensor& x,
                const Tensor& output) {
  Program program(Cat(family, ".rows"), Key(x.spec, output.spec, gather.key()));
  const Axis& width = gather[-1];
  const int64_t element_bytes = ElementBytes(x.dtype());
  const int64_t chunk_bytes = std::min(width.size, gather.chunk_elements) * element_bytes;
  const int64_t span_bytes = width.step == 1 ? 0 : RowChunks::kMostElements * element_bytes;
  const RowArgs args = {
      .units = Units::Chunks(gather, x.shape(), output.shape()),
      .width = width,
      .dtype = x.dtype(),
      .from = AddRowInput(program, x),
      .to = AddRowOutput(program, output),
      .chunks = program.AddCircularBuffer(RoundUp(chunk_bytes, kLargestAlignment), 2),
      .span = program.AddCircularBuffer(span_bytes, 1)};
  program.AddKernel(ReadRows, args);
  program.AddKernel(WriteRows, args);
  program.SetWork(SplitEvenly(device.chip(), args.units.count()));
  device.Launch(std::move(program));
}

}  // namespace tilefuzz::movement
