// The windows of a pool, as the reference sees them, and how to draw and shrink a pool's arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ops/spec/op_spec.h"
#include "ops/spec/slide.h"

namespace tilefuzz::pool {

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
