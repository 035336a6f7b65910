// gather on the device model. For each chunk of indices, a core reads the whole line of the input.
#include <algorithm>

#include "device_model/work_split.h"
#include "ops/shipped_plans/lines.h"
#include "ops/shipped_plans/plans.h"

namespace tilefuzz::shipped_plans {
namespace {

// A unit of work is a chunk of the output.
struct PickArgs {
  LineOperand x;
  LineOperand index;
  LineOperand y;
  RowChunks chunks;
};

// An index outside the line gives zero.
template <Lane T>
Kernel PickFromLines(Core& core, const PickArgs& args) {
  Chunk<int64_t> index_chunk;
  Chunk<T> x_chunk;
  Chunk<T> y_chunk;
  for (const int64_t unit : core.work()) {
    const auto [line, column, count] = args.chunks[unit];
    const int64_t first_index = core.faults().on("gather-rereads-first-indices") ? 0 : column;
    const std::span<int64_t> indices = ReadChunk(core, args.index, line, first_index, index_chunk);
    const std::span<T> picked = std::span(y_chunk).first(count);
    std::ranges::fill(picked, 0);
    for (int64_t start = 0; start < args.x.width; start += RowChunks::kMostElements) {
      const std::span<T> values = ReadChunk(core, args.x, line, start, x_chunk);
      for (int64_t i = 0; i < count; ++i) {
        const int64_t at = indices[i] - start;
        if (at >= 0 && at < std::ssize(values)) picked[i] = values[at];
      }
    }
    WriteChunk(core, args.y, line, column, picked);
  }
  co_return;
}

Tensor RunGather(const DeviceCall& call) {
  Device& device = call.device;
  const Tensor& input = call.input(0);
  const Tensor& index = call.input(1);
  Require(IsInteger(index.dtype()), "the indices must be integers");
  Require(index.shape().rank() == input.shape().rank(), "the indices must have the input's rank");
  const int dim = DimFromFront(call.args.Int("dim"), input.shape().rank());
  const DType dtype = RowMajorDType(input.dtype());
  const Tensor x = LinesOf(device, input, dim, dtype);
  Shape fitting = input.shape();
  fitting[dim] = index.shape()[dim];
  Require(index.shape() == fitting, "the indices may differ from the input only along dim");
  const Tensor indices = LinesOf(device, index, dim, index.dtype());
  Tensor output = device.Allocate(SpecLikeInput(call, fitting, input.dtype()));

  const Tensor y = AllocateLines(device, output, dim, dtype);
  Program program("gather.lines", Key(x.spec, indices.spec));
  const PickArgs args = {AddLineInput(program, x), AddLineInput(program, indices),
                         AddLineOutput(program, y), RowChunks::Of(y.shape())};
  program.AddKernel(IsInteger(dtype) ? PickFromLines<int64_t> : PickFromLines<float>, args);
  program.SetWork(SplitEvenly(device.chip(), args.chunks.units()));
  device.Launch(std::move(program));
  StoreLines(device, y, dim, output);
  return output;
}

}  // namespace

DeviceFamily GatherPlans() { return {{{"gather", RunGather}}, {"gather.lines"}}; }

}  // namespace tilefuzz::shipped_plans
