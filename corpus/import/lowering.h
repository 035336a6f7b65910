// Which of our ops a recorded call comes to.
#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "corpus/import/draft.h"

namespace tilefuzz::importing {

// By the op's name, without its namespace, its overload and the mark of an in-place op.
using Lowerings = std::map<std::string_view, std::function<void(Draft&)>>;

// Those that ATen and TTNN have in common, to which the other two add their own.
Lowerings SharedLowerings();
const Lowerings& AtenLowerings();
const Lowerings& TtnnLowerings();

// Adds what a TTNN call asks of its output to the last step.
void RequestOutput(Draft& draft);

// Slices as torch does: bounds may count from the end, and lie beyond it.
std::string AddSlice(Draft& draft, const std::string& input, const Shape& shape, Dims begin,
                     Dims end, const Dims& step);

// `name` is "layer_norm" or "rms_norm".
void AddNorm(Draft& draft, std::string_view name, const Given& weight, const Given& bias,
             double epsilon);

// One amount for both sides of each axis, from that or from [top, bottom, left, right].
Dims EvenPadding(const Given& given, int axes);

// A pool over x as it is given. `first` is the position of the kernel's size.
void AddPool(Draft& draft, std::string_view name, const TensorSpec& x, int first);

// With the weight and bias on the host, as our convs take them. The window has 1 or 2 axes.
struct ConvWindow {
  Dims stride;
  Dims padding;
  Dims dilation;
  int64_t groups = 1;
};
void AddConv(Draft& draft, const TensorSpec& x, const TensorSpec& weight, const Given& bias,
             const ConvWindow& window);

}  // namespace tilefuzz::importing
