// cumsum on the device model: a core carries the running sum along each of its lines.

#include "device_model/work_split.h"
#include "ops/shipped_plans/lines.h"
#include "ops/shipped_plans/plans.h"

namespace tilefuzz::shipped_plans {
namespace {

struct ScanArgs {
  LineOperand x;
  LineOperand y;
  bool backwards;
};

Kernel ScanLines(Core& core, const ScanArgs& args) {
  const int64_t chunks = CeilDiv(args.x.width, RowChunks::kMostElements);
  Chunk<float> chunk;
  for (const int64_t line : core.work()) {
    float sum = 0;
    for (int64_t i = 0; i < chunks; ++i) {
      const int64_t column = (args.backwards ? chunks - 1 - i : i) * RowChunks::kMostElements;
      const std::span<float> values = ReadChunk(core, args.x, line, column, chunk);
      for (size_t j = 0; j < values.size(); ++j) {
        float& value = values[args.backwards ? values.size() - 1 - j : j];
        value = sum += value;
      }
      WriteChunk(core, args.y, line, column, values);
    }
  }
  co_return;
}

Tensor RunCumulativeSum(const DeviceCall& call) {
  Device& device = call.device;
  const Tensor& input = call.input(0);
  RequireFloat(input);
  const int dim = DimFromFront(call.args.Int("dim"), input.shape().rank());
  const Tensor x = LinesOf(device, input, dim, DType::kFloat32);
  Tensor output = device.Allocate(SpecLikeInput(call, input.shape(), input.dtype()));

  const Tensor y = AllocateLines(device, output, dim, DType::kFloat32);
  const bool backwards = call.args.Bool("reverse_order");
  Key key(x.spec);
  if (!call.faults().on("cumsum-key-omits-direction")) key.Add(backwards);
  Program program("cumsum.lines", key);
  program.AddKernel(ScanLines, {AddLineInput(program, x), AddLineOutput(program, y), backwards});
  program.SetWork(SplitEvenly(device.chip(), x.shape().rows()));
  device.Launch(std::move(program));
  StoreLines(device, y, dim, output);
  return output;
}

}  // namespace

DeviceFamily CumulativeSumPlans() { return {{{"cumsum", RunCumulativeSum}}, {"cumsum.lines"}}; }

}  // namespace tilefuzz::shipped_plans
