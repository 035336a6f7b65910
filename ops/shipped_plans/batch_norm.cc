// batch_norm on the device model. A reader hands the parameters of each plane to the kernel that
// normalizes it.
#include <cmath>
#include <optional>

#include "device_model/work_split.h"
#include "ops/shipped_plans/lines.h"
#include "ops/shipped_plans/plans.h"

namespace tilefuzz::shipped_plans {
namespace {

// The mean, the variance, the weight and the bias.
constexpr size_t kParameters = 4;
using Parameters = std::array<float, kParameters>;

// A unit of work is a plane: one channel of one image.
struct NormalizeArgs {
  LineOperand x;
  LineOperand y;
  std::array<std::optional<LineOperand>, kParameters> parameters;
  BufferId of_plane;
  int64_t channels;
  int64_t height;
  float epsilon;
};

Kernel ReadParameters(Core& core, const NormalizeArgs& args) {
  Work planes = core.work();
  if (core.faults().on("batch-norm-reads-one-plane")) planes.count = 1;
  Chunk<float> chunk;
  for (const int64_t plane : planes) {
    Parameters values = {0, 1, 1, 0};
    for (size_t i = 0; i < kParameters; ++i) {
      if (const std::optional<LineOperand>& given = args.parameters.at(i))
        values.at(i) = ReadChunk(core, *given, Remainder(plane, args.channels), 0, chunk)[0];
    }
    const Bytes page = co_await core.Reserve(args.of_plane);
    Pack<float>(DType::kFloat32, values, page);
    core.Push(args.of_plane);
  }
}

void NormalizePlane(Core& core, const NormalizeArgs& args, int64_t plane, const Parameters& given) {
  const auto [mean, variance, weight, bias] = given;
  const float deviation = std::sqrt(variance + args.epsilon);
  Chunk<float> chunk;
  for (int64_t row = plane * args.height; row < (plane + 1) * args.height; ++row) {
    for (int64_t column = 0; column < args.x.width; column += RowChunks::kMostElements) {
      const std::span<float> values = ReadChunk(core, args.x, row, column, chunk);
      for (float& value : values) value = (value - mean) / deviation * weight + bias;
      WriteChunk(core, args.y, row, column, values);
    }
  }
}

Kernel NormalizePlanes(Core& core, const NormalizeArgs& args) {
  for (const int64_t plane : core.work()) {
    Parameters values;
    const Bytes page = co_await core.Wait(args.of_plane);
    Unpack<float>(DType::kFloat32, page, values);
    core.Pop(args.of_plane);
    NormalizePlane(core, args, plane, values);
  }
}

Tensor RunBatchNorm(const DeviceCall& call) {
  Device& device = call.device;
  const Shape& shape = call.input(0).shape();
  Require(shape.rank() == 4, "the input must have rank 4, not ", shape.rank());
  std::vector<std::optional<Tensor>> lines(1 + kParameters);
  Key key(shape.dims(), call.args.Number("eps"));
  for (size_t i = 0; i < lines.size(); ++i) {
    key.Add(call.Has(i));
    if (!call.Has(i)) continue;
    RequireFloat(call.input(i));
    Require(i == 0 || call.input(i).shape() == Shape{1, shape[1], 1, 1},
            "a parameter must have one value for each channel");
    lines[i] = LinesOf(device, call.input(i), 3, DType::kFloat32);
  }
  Tensor output = device.Allocate(SpecLikeInput(call, shape, call.input(0).dtype()));

  const Tensor y = AllocateLines(device, output, 3, DType::kFloat32);
  Program program("batch_norm.planes", key);
  NormalizeArgs args = {.x = AddLineInput(program, lines[0].value()),
                        .y = AddLineOutput(program, y),
                        .of_plane = program.AddCircularBuffer(kLargestAlignment, 2),
                        .channels = shape[1],
                        .height = shape[2],
                        .epsilon = static_cast<float>(call.args.Number("eps"))};
  for (size_t i = 0; i < kParameters; ++i) {
    if (const std::optional<Tensor>& given = lines[i + 1])
      args.parameters.at(i) = AddLineInput(program, *given);
  }
  program.AddKernel(ReadParameters, args);
  program.AddKernel(NormalizePlanes, args);
  program.SetWork(SplitEvenly(device.chip(), shape.planes()));
  device.Launch(std::move(program));
  StoreLines(device, y, 3, output);
  return output;
}

}  // namespace

DeviceFamily BatchNormPlans() { return {{{"batch_norm", RunBatchNorm}}, {"batch_norm.planes"}}; }

}  // namespace tilefuzz::shipped_plans
