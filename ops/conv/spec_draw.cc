#include "ops/conv/spec_draw.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "core/arithmetic.h"
#include "ops/conv/spec_window.h"
#include "ops/matmul/spec_budget.h"
#include "ops/spec/draw_shapes.h"

namespace tilefuzz::conv {
namespace {

using matmul::AffordableRepeats;
using matmul::TimesInto;

// A pixel is a page of its own, and a row of an output tile, however few channels it has.
constexpr int64_t kLeastPixelCost = 8;
// From this budget on, a case is about memory, which only tensors that fill their budget can test.
constexpr int64_t kHugeBudget = int64_t{1} << 20;

bool IsFlat(const Shape& x) { return x.rank() == 4 && x[0] == 1 && x[1] == 1; }

int64_t DrawGroups(Draw& draw, int64_t channels) {
  return draw.Feature("args.groups", [&] {
    const int64_t divisor = DrawShapeOfVolume(draw, channels, 2)[0];
    return draw.Weighted<int64_t>({{11, 1}, {4, channels}, {5, divisor}});
  });
}

Slide DrawSlide(Draw& draw, int64_t size, int64_t longest_kernel) {
  Slide slide = {.size = size};
  slide.kernel = draw.Percent(6) ? draw.LogBetween(1, std::min<int64_t>(size, 70))
                                 : draw.Weighted<int64_t>({{3, 1}, {3, 2}, {6, 3}, {1, 5}, {1, 7}});
  slide.kernel = std::min(slide.kernel, longest_kernel);
  if (draw.Percent(35)) slide.stride = draw.Between(2, draw.Percent(80) ? 3 : 9);
  if (draw.Percent(25)) slide.dilation = draw.Between(2, draw.Percent(80) ? 3 : 9);
  // Taps so far apart that no memory holds all that lies between them.
  const bool is_sparse = draw.Percent(2);
  if (is_sparse) slide.dilation = draw.Between(1 << 20, 1 << 21);
  const int64_t same = slide.span() / 2;
  slide.padding =
      is_sparse ? same : draw.Weighted<int64_t>({{4, 0}, {4, same}, {2, draw.Between(1, 4)}});
  slide.padding = std::max(slide.padding, (slide.span() - size + 1) / 2);
  return slide;
}

void SetArgs(int axes, const Slides& slides, Args& args) {
  const auto set = [&](std::string_view name, int64_t Slide::*field) {
    args.Set(name, axes == 1 ? ArgValue(slides[1].*field)
                             : ArgValue(Dims{slides[0].*field, slides[1].*field}));
  };
  set("stride", &Slide::stride);
  set("padding", &Slide::padding);
  set("dilation", &Slide::dilation);
}

// Keeps as many of the last sizes as still divide the number of rows.
void RepairInputSize(Call& call) {
  Dims size = call.args.List("input_size");
  int64_t left = call.shape(0).rows();
  for (int i = size.size() - 1; i > 0; --i) {
    size[i] = std::gcd(std::max<int64_t>(size[i], 1), left);
    left /= size[i];
  }
  size[0] = left;
  call.args.Set("input_size", size);
}

void RepairChannels(Call& call) {
  const int64_t channels = call.shape(0).width();
  Shape& weight = call.shape(1);
  int64_t groups = std::max<int64_t>(call.args.Int("groups"), 1);
  if (channels % groups != 0) {
    const int64_t outputs_per_group = CeilDiv(weight[0], groups);
    groups = weight[1] == 1 ? channels : std::gcd(channels, groups);
    weight[0] = outputs_per_group * groups;
  }
  call.args.Set("groups", groups);
  weight[0] = RoundUp(weight[0], groups);
  weight[1] = channels / groups;
  if (call.Has(2)) call.shape(2) = {weight[0]};
}

}  // namespace

Shape DrawImages(int axes, Draw& draw, int64_t budget) {
  const bool is_huge = budget >= kHugeBudget;
  const int64_t most_channels = is_huge && draw.Percent(85) ? 2048 : TimesInto(budget, 8);
  const int64_t channels = draw.Percent(10) ? 3 : draw.Size("w", most_channels);
  int64_t pixels = TimesInto(budget, std::max(channels, is_huge ? 1 : kLeastPixelCost));
  Dims dims = {draw.Percent(50) ? 1
                                : draw.LogBetween(1, std::min<int64_t>(pixels, is_huge ? 32 : 4))};
  pixels /= dims[0];
  if (axes == 2) {
    const auto side = static_cast<int64_t>(std::sqrt(pixels));
    dims.push_back(draw.Percent(70) ? draw.Between(side / 2 + 1, side)
                                    : draw.LogBetween(1, pixels));
    pixels = TimesInto(pixels, dims[1]);
  }
  dims.push_back(draw.Percent(is_huge ? 90 : 25) ? draw.Between(pixels - pixels / 4, pixels)
                                                 : draw.Size("h", pixels));
  if (draw.Feature("empty", [&] { return draw.Percent(1); })) dims[0] = 0;
  if (draw.Percent(15)) return {1, 1, dims.Product(), channels};
  dims.push_back(channels);
  return Shape(dims);
}

bool DrawCall(int axes, Draw& draw, Call& call, int64_t budget) {
  const Shape x = call.shape(0);
  if (IsFlat(x) && (axes == 1 || draw.Percent(75))) {
    call.args.Set("input_size", x.rows() == 0 ? Dims{0, 5, 5}.Slice(0, axes + 1)
                                              : DrawShapeOfVolume(draw, x.rows(), axes + 1).dims());
  }
  const Dims size = ImageSize(call);
  const int64_t channels = x.width();
  if (size.size() != axes + 1 || size.Slice(1).Product() == 0 || channels == 0) return false;

  const bool is_pointwise = draw.Percent(25);
  const int64_t groups = is_pointwise && draw.Percent(80) ? 1 : DrawGroups(draw, channels);
  const int64_t most_taps = AffordableRepeats(budget, channels, x.elements());
  Slides slides;
  int64_t taps = 1;
  for (const int64_t i : draw.Permutation(axes)) {
    Slide& slide = slides[1 - i];
    slide = is_pointwise ? Slide{size[-1 - i]} : DrawSlide(draw, size[-1 - i], most_taps / taps);
    taps *= slide.kernel;
  }
  const int64_t pixels = size[0] * slides[0].Outputs() * slides[1].Outputs();
  const int64_t most_per_group = AffordableRepeats(
      budget, std::max(pixels * groups, taps * channels), pixels * taps * channels);
  const bool is_plain_depthwise = groups > 1 && groups == channels && draw.Percent(60);
  const int64_t outputs = groups * (is_plain_depthwise ? 1 : draw.Size("out.w", most_per_group));

  Dims weight = {outputs, channels / groups, slides[0].kernel, slides[1].kernel};
  if (axes == 1) weight.Erase(2);
  call.AddInput(Shape(weight));
  if (draw.Percent(60)) call.AddInput({outputs});
  SetArgs(axes, slides, call.args);
  call.args.Set("groups", groups);
  call.args.Set(
      "shard_layout", std::string(draw.Feature("args.shard_layout", [&] {
        return draw.Weighted<std::string_view>(
            {{budget >= kHugeBudget ? 15 : 3, "auto"}, {1, "height"}, {1, "width"}, {1, "block"}});
      })));
  return true;
}

void Repair(int axes, Call& call) {
  Shape& weight = call.shape(1);
  if (ImageSize(call).size() != axes + 1 || weight.rank() != axes + 2) return;
  if (call.args.Has("input_size")) RepairInputSize(call);
  RepairChannels(call);
  const Slides slides = SlidesOf(call, axes);
  for (int i = -axes; i < 0; ++i) {
    const Slide& slide = slides[2 + i];
    if (slide.dilation < 1 || slide.padded() < 1) continue;
    weight[i] = std::min(weight[i], (slide.padded() - 1) / slide.dilation + 1);
  }
}

std::vector<Call> Simplify(int axes, const Call& call) {
  std::vector<Call> calls;
  if (ImageSize(call).size() != axes + 1 || call.shape(1).rank() != axes + 2) return calls;
  if (call.args.Has("input_size")) {
    Call& unflattened = calls.emplace_back(call);
    unflattened.shape(0) = Shape(ImageSize(call));
    unflattened.shape(0).dims().push_back(call.shape(0).width());
    unflattened.args.Erase("input_size");
  }
  // A smaller dilation alone would make the output grow by the padding that went with it.
  Slides slides = SlidesOf(call, axes);
  for (Slide& slide : slides) {
    slide.dilation = std::min<int64_t>(slide.dilation, 2);
    slide.padding = std::min(slide.padding, slide.kernel);
  }
  Call tighter = call;
  SetArgs(axes, slides, tighter.args);
  if (tighter.args.map() != call.args.map()) calls.push_back(std::move(tighter));
  return calls;
}

}  // namespace tilefuzz::conv
