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

bool IsPointwise(const Slide& slide) {
  return slide.kernel == 1 && slide.padding == 0 && slide.Outputs() == slide.size;
}

bool Overhangs(const Slide& slide) {
  return slide.Start(slide.Outputs() - 1) + slide.span() > slide.size + slide.padding;
}

}  // namespace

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
      {"image_h", "The height of the image under a window, also if the input is flat", whole,
       OfSlides([](const Slides& s) { return ValueOf(s[0].size); })},
      {"image_w", "Its width", whole, OfSlides([](const Slides& s) { return ValueOf(s[1].size); })},
      {"pointwise", "Whether the window is 1x1, with no padding, and skips no pixel", condition,
       OfSlides([](const Slides& s) { return ValueOf(std::ranges::all_of(s, IsPointwise)); })},
      {"partial_window", "Whether ceil_mode adds a window that reaches past the padding", condition,
       OfSlides([](const Slides& s) { return ValueOf(std::ranges::any_of(s, Overhangs)); })},
  };
}

}  // namespace tilefuzz
