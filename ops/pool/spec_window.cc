#include "ops/pool/spec_window.h"

#include <cmath>

#include "core/arithmetic.h"
#include "core/case/limits.h"
#include "ops/spec/draw_shapes.h"

namespace tilefuzz::pool {
namespace {

// Past this many channels, a target is likely to work on a pixel in pieces.
constexpr int64_t kManyChannels = 1024;
// Fetching a pixel costs about as much as this many of its channels.
constexpr int64_t kChannelsPerFetch = 32;
constexpr int64_t kWorkPerElement = 50;

Slide DrawSlide(Draw& draw, int64_t size, bool dilates, int axis) {
  const auto feature = [&](std::string_view name, auto choose) {
    return draw.Feature(Cat("args.", name, "[", axis, "]"), choose);
  };
  Slide slide = {.size = size};
  slide.kernel = feature("kernel", [&] {
    return draw.Weighted<int64_t>({{1, 1},
                                   {4, draw.Between(2, 3)},
                                   {3, draw.Between(4, 9)},
                                   {1, draw.Between(size / 2 + 1, size)}});
  });
  slide.stride = feature("stride", [&] { return draw.LogBetween(1, slide.kernel + 1); });
  slide.padding =
      feature("padding", [&] { return draw.Percent(45) ? 0 : draw.Between(0, slide.kernel / 2); });
  if (dilates) {
    slide.dilation = feature("dilation", [&] { return draw.Percent(70) ? 1 : draw.Between(2, 4); });
  }
  return slide;
}

// Makes at least one window fit, with no more padding than torch allows.
void Fit(Slide& slide) {
  slide.padding = std::clamp<int64_t>(slide.padding, 0, slide.kernel / 2);
  if (slide.Outputs() > 0) return;
  if (slide.span() > slide.size + slide.kernel / 2 * 2) slide.dilation = 1;
  slide.padding = std::max(slide.padding, CeilDiv(slide.span() - slide.size, 2));
}

// Lengthens the strides until the windows are cheap enough, or cannot be fewer.
void LimitWork(Windows& windows, int64_t channels, int64_t budget) {
  while (SaturatingProduct(windows.reads(), channels + kChannelsPerFetch) >
         kWorkPerElement * budget) {
    Slide& slide =
        windows.down.Outputs() > windows.across.Outputs() ? windows.down : windows.across;
    if (slide.Outputs() <= 2) return;
    slide.stride = std::min(slide.stride + slide.stride / 2 + 1, kMaxDim);
  }
}

void SetWindows(const Windows& windows, bool dilates, Args& args) {
  const auto& [batch, down, across] = windows;
  args.Set("kernel", Dims{down.kernel, across.kernel});
  args.Set("stride", Dims{down.stride, across.stride});
  args.Set("padding", Dims{down.padding, across.padding});
  args.Set("ceil_mode", down.ceil_mode);
  if (dilates) args.Set("dilation", Dims{down.dilation, across.dilation});
}

// Keeps as much of the width, and then of the height, as still divides the rows.
Dims FitImageSize(Dims size, int64_t rows) {
  for (const int i : {2, 1}) {
    if (size[i] <= 0 || rows % size[i] != 0) size[i] = 1;
    rows /= size[i];
  }
  size[0] = rows;
  return size;
}

}  // namespace

Windows WindowsOf(const Call& call) {
  const Args& args = call.args;
  const Dims size = ImageSize(call);
  const auto slide = [&](int axis) {
    return Slide{size[axis + 1],
                 args.List("kernel")[axis],
                 args.List(args.Has("stride") ? "stride" : "kernel")[axis],
                 args.List("padding")[axis],
                 args.Has("dilation") ? args.List("dilation")[axis] : 1,
                 args.Bool("ceil_mode")};
  };
  return {size[0], slide(0), slide(1)};
}

Shape DrawImage(Draw& draw, int64_t budget) {
  const bool is_wide = budget > kManyChannels && !draw.Pinned("w") && draw.Percent(10);
  const int64_t channels = is_wide ? draw.LogBetween(kManyChannels + 1, budget)
                                   : draw.Size("w", std::max<int64_t>(budget / 24, 3));
  int64_t pixels = std::max<int64_t>(budget / std::max<int64_t>(channels, 4), 1);
  const int64_t batch = draw.Percent(45) ? 1 : draw.Between(1, std::min<int64_t>(pixels / 4, 4));
  pixels /= batch;
  const auto side = static_cast<int64_t>(std::sqrt(pixels));
  const int64_t height = draw.Percent(85) ? draw.Between(1, side) : draw.LogBetween(1, 4 * side);
  const int64_t room = std::max<int64_t>(pixels / height, 1);
  const int64_t width =
      draw.Pinned("h") || draw.Percent(50) ? draw.Size("h", room) : draw.Between(1, side);
  const bool is_empty = draw.Feature("empty", [&] { return draw.Percent(1); });
  return {is_empty ? 0 : batch, std::min(height, pixels), width, channels};
}

Shape DrawImageOrFlat(Draw& draw, int64_t budget) {
  const Shape image = DrawImage(draw, budget);
  return draw.Percent(30) ? Shape{1, 1, image.rows(), image.width()} : image;
}

bool IsImage(const Shape& x) { return x.rank() == 4 && x.dims().Slice(1).Product() > 0; }

bool DrawPool(Draw& draw, Call& call, int64_t budget, bool dilates) {
  const Shape& x = call.shape(0);
  if (x.rank() != 4 || x.width() == 0) return false;
  if (x.planes() == 1 && x[2] == 0) {
    call.args.Set("input_size", Dims{0, draw.Between(1, 9), draw.Between(1, 9)});
  } else if (x.planes() == 1 && draw.Percent(85)) {
    call.args.Set("input_size", DrawShapeOfVolume(draw, x[2], 3).dims());
  } else if (!IsImage(x)) {
    return false;
  }
  const Dims size = ImageSize(call);
  Windows windows = {size[0], DrawSlide(draw, size[1], dilates, 0),
                     DrawSlide(draw, size[2], dilates, 1)};
  if (draw.Percent(40)) windows.across = windows.down;
  windows.across.size = size[2];
  const bool ceil_mode = draw.Feature("args.ceil_mode", [&] { return draw.Percent(35); });
  const bool tiles_image = draw.Percent(20);
  for (Slide* slide : {&windows.down, &windows.across}) {
    slide->ceil_mode = ceil_mode;
    if (tiles_image) slide->stride = slide->kernel;
    Fit(*slide);
  }
  LimitWork(windows, x.width(), budget);
  SetWindows(windows, dilates, call.args);
  return true;
}

void RepairPool(Call& call) {
  const Shape& x = call.shape(0);
  if (x.rank() != 4) return;
  if (call.args.Has("input_size") && x.planes() != 1) call.args.Erase("input_size");
  if (call.args.Has("input_size")) call.args.Set("input_size", FitImageSize(ImageSize(call), x[2]));
  if (!call.args.Has("kernel")) return;  // The pool is global.
  Windows windows = WindowsOf(call);
  for (Slide* slide : {&windows.down, &windows.across}) {
    if (std::min({slide->size, slide->kernel, slide->stride, slide->dilation}) < 1) return;
    Fit(*slide);
  }
  SetWindows(windows, call.args.Has("dilation"), call.args);
}

// Unflattens a flat input, or shrinks it together with its input_size.
std::vector<Call> SimplifyPool(const Call& call) {
  if (call.shape(0).rank() != 4 || !call.args.Has("input_size")) return {};
  const Dims size = ImageSize(call);
  if (std::ranges::min(size) < 0 || size.Product() != call.shape(0).rows()) return {};
  std::vector<Call> calls = {call};
  calls[0].shape(0) = {size[0], size[1], size[2], call.shape(0).width()};
  calls[0].args.Erase("input_size");
  for (int i = 0; i < size.size(); ++i) {
    for (const int64_t smaller : {int64_t{1}, size[i] / 2, size[i] - 1}) {
      if (smaller < 1 || smaller >= size[i]) continue;
      Dims lowered = size;
      lowered[i] = smaller;
      Call& simpler = calls.emplace_back(call);
      simpler.args.Set("input_size", lowered);
      simpler.shape(0)[2] = lowered.Product();
      RepairPool(simpler);
    }
  }
  return calls;
}

}  // namespace tilefuzz::pool
