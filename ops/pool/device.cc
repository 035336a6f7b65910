// The pools and upsample on the device model. Their tensors are row-major, with a row for each
// pixel.
#include <algorithm>

#include "device_model/work_split.h"
#include "ops/layout/convert.h"
#include "ops/plan/device_op.h"
#include "ops/plan/rows.h"
#include "ops/pool/reduce_windows.h"

namespace tilefuzz::pool {
namespace {

constexpr const char* kUpsample = "upsample";

struct Images {
  int64_t count;
  int64_t height;
  int64_t width;
  int64_t channels;
};

Images ImagesOf(const DeviceCall& call) {
  const Shape& x = call.input(0).shape();
  Require(x.rank() == 4, "the input must have rank 4, and has rank ", x.rank());
  Dims size = x.dims().Slice(0, 3);
  if (call.args.Has("input_size")) {
    size = call.args.List("input_size");
    Require(std::ranges::min(size) >= 0 && x == Shape{1, 1, size.Product(), x.width()},
            "input_size ", size, " does not describe an input of ", x);
  }
  Require(size[1] > 0 && size[2] > 0 && x.width() > 0, "only the batch may be empty");
  return {size[0], size[1], size[2], x.width()};
}

Tensor AllocateOutput(const DeviceCall& call, const Shape& shape) {
  const TensorSpec& x = call.input(0).spec;
  return call.device.Allocate(OutputSpec(call, {shape, x.dtype, Layout::kRowMajor, x.memory}));
}

WindowAxis AxisOf(const DeviceCall& call, int index, int64_t pixels) {
  const Args& args = call.args;
  WindowAxis axis = {pixels, args.List("kernel")[index], args.List("stride")[index],
                     args.List("padding")[index]};
  if (args.Has("dilation")) axis.dilation = args.List("dilation")[index];
  Require(axis.kernel > 0 && axis.stride > 0 && axis.dilation > 0,
          "kernel, stride and dilation must be positive");
  Require(axis.padding >= 0 && 2 * axis.padding <= axis.kernel,
          "padding must be from 0 to half the kernel");

  // The starts, counted from the first padding, at which a window is taken.
  int64_t starts = pixels + 2 * axis.padding - axis.dilation * (axis.kernel - 1);
  if (args.Bool("ceil_mode") && !call.faults().on("pool-ignores-ceil-mode")) {
    starts = std::min(starts + axis.stride - 1, pixels + axis.padding);
  }
  Require(starts > 0, "the window is larger than the padded image");
  axis.windows = CeilDiv(starts, axis.stride);
  return axis;
}

template <Reduction kReduction>
Tensor RunPool(const DeviceCall& call) {
  RequireFloat(call.input(0));
  const Images images = ImagesOf(call);
  const WindowAxis down = AxisOf(call, 0, images.height);
  const WindowAxis across = AxisOf(call, 1, images.width);
  Tensor output =
      AllocateOutput(call, {1, 1, images.count * down.windows * across.windows, images.channels});
  ReduceWindows(call.device, kReduction, down, across, layout::RowMajor(call.device, call.input(0)),
                output);
  return output;
}

Tensor RunGlobalAverage(const DeviceCall& call) {
  RequireFloat(call.input(0));
  const Images images = ImagesOf(call);
  Tensor output = AllocateOutput(call, {images.count, 1, 1, images.channels});
  ReduceWindows(call.device, Reduction::kAverage,
                {.pixels = images.height, .kernel = images.height},
                {.pixels = images.width, .kernel = images.width},
                layout::RowMajor(call.device, call.input(0)), output);
  return output;
}

struct UpsampleArgs {
  RowPort input;
  int64_t input_width;
  int64_t scale_down;
  int64_t scale_across;
  RowStream output;
};

Kernel ReadNearest(Core& core, const UpsampleArgs& args) {
  const RowStream& output = args.output;
  const int64_t output_width = args.input_width * args.scale_across;
  for (const int64_t unit : core.work()) {
    const RowChunks::Chunk chunk = output.chunks[unit];
    const int64_t line = FloorDiv(chunk.row, output_width) / args.scale_down;
    const int64_t column = Remainder(chunk.row, output_width) / args.scale_across;
    const Bytes page = co_await core.Reserve(output.buffer);
    ReadRow(core, args.input, line * args.input_width + column, chunk.column * output.element_bytes,
            page.First(chunk.elements * output.element_bytes));
    core.Push(output.buffer);
  }
}

Tensor RunUpsample(const DeviceCall& call) {
  const Dims& scale = call.args.List("scale");
  Require(scale[0] > 0 && scale[1] > 0, "scale must be positive");
  const Images images = ImagesOf(call);
  Tensor output = AllocateOutput(
      call, {images.count, images.height * scale[0], images.width * scale[1], images.channels});
  // The program only moves bytes, so any rounding is done first, on the smaller tensor.
  Tensor x = call.input(0);
  if (x.spec.tiled() || x.dtype() != output.dtype()) {
    x = layout::Convert(call.device, x, {x.shape(), output.dtype(), Layout::kRowMajor});
  }
  Program program(kUpsample, Key(x.spec, output.spec, scale));
  const UpsampleArgs args = {AddRowInput(program, x), images.width, scale[0], scale[1],
                             AddChunkOutput(program, output)};
  program.AddKernel(ReadNearest, args);
  program.AddKernel(WriteChunks, args.output);
  program.SetWork(SplitEvenly(call.device.chip(), args.output.chunks.units()));
  call.device.Launch(std::move(program));
  return output;
}

}  // namespace

DeviceFamily Plans() {
  DeviceFamily family = {{{"max_pool2d", RunPool<Reduction::kMax>},
                          {"avg_pool2d", RunPool<Reduction::kAverage>},
                          {"global_avg_pool2d", RunGlobalAverage},
                          {"upsample", RunUpsample}},
                         WindowVariants()};
  family.variants.emplace_back(kUpsample);
  return family;
}

}  // namespace tilefuzz::pool
