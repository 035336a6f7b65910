#include "ops/conv/spec_window.h"

namespace tilefuzz::conv {

Slides SlidesOf(const Call& call, int axes) {
  const Dims size = ImageSize(call);
  Slides slides;
  for (int i = -axes; i < 0; ++i) {
    const auto arg = [&](std::string_view name) {
      return axes == 1 ? call.args.Int(name) : call.args.List(name)[i];
    };
    slides[2 + i] = {size[i], call.shape(1)[i], arg("stride"), arg("padding"), arg("dilation")};
  }
  return slides;
}

}  // namespace tilefuzz::conv
