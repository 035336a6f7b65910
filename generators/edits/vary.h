// Changes one feature of a case and repairs what depends on it, for experiments on a failure.
// A result is well formed, but need not be valid.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/case/case.h"
#include "core/tensor/chip.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

// A whole number in a case: a dim, a side of a shard, or an argument of the last step.
struct Knob {
  std::string name;  // As in an expression: "w", "in1.shape[0]", "args.stride[1]".
  int64_t value = 0;
  int64_t least = 1;
  bool is_tiled_dim = false;  // An h or a w, where most thresholds lie.
  std::function<void(Case&, int64_t)> set;
};

std::vector<Knob> KnobsOf(const Case& c);
Case Turned(const Case& c, const Knob& knob, int64_t value);

struct Variant {
  Case c;
  std::string change;  // "layout tile in place of row_major".
};

// The same mathematics in another layout, placement or dtype, the least drastic first.
std::vector<Variant> OtherFormats(const Case& c);
// A dim more or less, an input less, or another flag, word, number or axis as an argument.
std::vector<Variant> OtherCalls(const Case& c);

// What a case with values may cost beyond its elements: the ops work on tiles however few elements
// these hold, and a matmul does many multiply-adds for each.
inline constexpr int64_t kPaddedPerElement = 4;
inline constexpr int64_t kWorkPerElement = 64;

// The elements of the largest tensor, or what padding or arithmetic costs if that is more.
int64_t EffortOf(const Case& c);

// One of those changes, or newly drawn data or shards. No dim grows past `largest_dim`.
Case VaryOne(Draw& draw, const Case& c, const Chip& chip, int64_t largest_dim);

}  // namespace tilefuzz
