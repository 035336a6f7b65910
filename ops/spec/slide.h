// How the window of a conv or a pool slides down an image or across it, as the reference sees it.
#pragma once

#include <cstdint>

#include "ops/spec/op_spec.h"

namespace tilefuzz {

// Positions count from the first real pixel.
struct Slide {
  int64_t span() const { return dilation * (kernel - 1) + 1; }
  int64_t padded() const { return size + 2 * padding; }
  int64_t Start(int64_t output) const { return output * stride - padding; }
  // As in torch: rounding up adds no window that starts in the padding after the image.
  int64_t Outputs() const {
    const int64_t room = padded() - span() + (ceil_mode ? stride - 1 : 0);
    if (room < 0) return 0;
    const int64_t last = room / stride;
    return ceil_mode && Start(last) >= size ? last : last + 1;
  }

  int64_t size = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
  bool ceil_mode = false;
};

// [N, H, W] or [N, L]: `input_size` if the call has it, and else all dims of x but the last.
inline Dims ImageSize(const Call& call) {
  if (call.args.Has("input_size")) return call.args.List("input_size");
  return call.shape(0).dims().Slice(0, call.shape(0).rank() - 1);
}

}  // namespace tilefuzz
