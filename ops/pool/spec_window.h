// The windows of a pool, as the oracle sees them, and how to draw and shrink a pool's arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ops/op_spec.h"

namespace tilefuzz::pool {

// How a window slides down the image, or across it. Positions count from the first real pixel.
struct Slide {
  int64_t span() const { return dilation * (kernel - 1) + 1; }
  int64_t Start(int64_t output) const { return output * stride - padding; }
  // As in torch: rounding up adds no window that starts in the padding after the image.
  int64_t Outputs() const {
    const int64_t room = size + 2 * padding - span() + (ceil_mode ? stride - 1 : 0);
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

struct Windows {
  int64_t output_pixels() const { return Dims{batch, down.Outputs(), across.Outputs()}.Product(); }
  // An upper bound on the pixels that all windows together read.
  int64_t reads() const {
    return Dims{output_pixels(), std::min(down.kernel, down.size),
                std::min(across.kernel, across.size)}
        .Product();
  }

  int64_t batch = 1;
  Slide down;
  Slide across;
};

// [N, H, W], whether or not x is flat. x has rank 4.
Dims ImageSize(const Call& call);

// x has rank 4, and the fixed defaults are filled in.
Windows WindowsOf(const Call& call);

// An [N, H, W, C] input, and the same but often flat.
Shape DrawImage(Draw& draw, int64_t budget);
Shape DrawImageOrFlat(Draw& draw, int64_t budget);

// Whether x is [N, H, W, C], and empty only if N is 0.
bool IsImage(const Shape& x);

bool DrawPool(Draw& draw, Call& call, int64_t budget, bool dilates);
void RepairPool(Call& call);
std::vector<Call> SimplifyPool(const Call& call);

}  // namespace tilefuzz::pool
