#include "features/window_features.h"

#include <algorithm>

#include "ops/conv/spec_window.h"
#include "ops/pool/spec_window.h"

namespace tilefuzz {
namespace {

using conv::Slides;

auto OfSlides(MaybeValue (*read)(const Slides&)) {
  return [read](const StepView& step) {
    const std::optional<Slides> slides = SlidesOf(step.traced);
    return slides ? read(*slides) : std::nullopt;
  };
}

// The last dim of a valid or an invalid call.
MaybeValue Channels(const StepView& step) {
  const Shape& x = step.traced.call.shape(0);
  return TakesImages(*step.traced.op) && x.rank() > 0 ? ValueOf(x.width()) : std::nullopt;
}

auto OfOutput(int64_t (Shape::*read)() const) {
  return [read](const StepView& step) -> MaybeValue {
    const auto& [op, call, inferred] = step.traced;
    return TakesImages(*op) && inferred.ok() ? ValueOf((inferred->output.shape.*read)())
                                             : std::nullopt;
  };
}

// 0 is the number of images, 1 their height and 2 their width.
auto OfImageSize(int entry) {
  return [entry](const StepView& step) -> MaybeValue {
    const auto& [op, call, inferred] = step.traced;
    if (!TakesImages(*op) || !inferred.ok()) return std::nullopt;
    const Dims size = ImageSize(call);
    return ValueOf(size.size() == 3 ? size[entry] : Dims{size[0], 1, size[1]}[entry]);
  };
}

bool IsPointwise(const Slide& slide) {
  return slide.kernel == 1 && slide.padding == 0 && slide.Outputs() == slide.size;
}

MaybeValue IsMatmul(const StepView& step) {
  const std::optional<Slides> slides = SlidesOf(step.traced);
  const Args& args = step.traced.call.args;
  if (!slides || !args.Has("groups")) return std::nullopt;
  return ValueOf(args.Int("groups") == 1 && std::ranges::all_of(*slides, IsPointwise));
}

bool Overhangs(const Slide& slide) {
  return slide.Start(slide.Outputs() - 1) + slide.span() > slide.size + slide.padding;
}

}  // namespace

bool TakesImages(const OpSpec& op) {
  return op.built_in &&
         std::ranges::count(op.args, std::string_view("input_size"), &ArgSpec::name) > 0;
}

// A pool is told its kernel, and a conv reads it off its weight.
std::optional<Slides> SlidesOf(const TracedStep& step) {
  const Call& call = step.call;
  if (!step.inferred.ok() || !step.op->built_in) return std::nullopt;
  if (call.args.Has("kernel")) {
    const pool::Windows windows = pool::WindowsOf(call);
    return Slides{windows.down, windows.across};
  }
  if (!call.args.Has("stride")) return std::nullopt;
  return conv::SlidesOf(call, call.shape(1).rank() - 2);
}

std::vector<Feature> WindowFeatures() {
  const ValueType whole = {ValueKind::kWhole};
  const ValueType condition = {ValueKind::kCondition};
  return {
      {"channels", "The input channels of a conv or a pool", whole, Channels},
      {"out_channels", "Its output channels", whole, OfOutput(&Shape::width)},
      {"out_pixels", "The pixels in all its output images", whole, OfOutput(&Shape::rows)},
      {"images", "How many images it is given, also if the input is flat", whole, OfImageSize(0)},
      {"image_h", "The height of an image", whole, OfImageSize(1)},
      {"image_w", "Its width", whole, OfImageSize(2)},
      {"kernel_h", "The height of the window, without dilation", whole,
       OfSlides([](const Slides& s) { return ValueOf(s[0].kernel); })},
      {"kernel_w", "Its width", whole,
       OfSlides([](const Slides& s) { return ValueOf(s[1].kernel); })},
      {"out_image_h", "The height of an output image", whole,
       OfSlides([](const Slides& s) { return ValueOf(s[0].Outputs()); })},
      {"out_image_w", "Its width", whole,
       OfSlides([](const Slides& s) { return ValueOf(s[1].Outputs()); })},
      {"pointwise", "Whether the window is 1x1, with no padding, and skips no pixel", condition,
       OfSlides([](const Slides& s) { return ValueOf(std::ranges::all_of(s, IsPointwise)); })},
      {"is_matmul", "Whether it is a pointwise conv with one group", condition, IsMatmul},
      {"partial_window", "Whether ceil_mode adds a window that reaches past the padding", condition,
       OfSlides([](const Slides& s) { return ValueOf(std::ranges::any_of(s, Overhangs)); })},
  };
}

}  // namespace tilefuzz
