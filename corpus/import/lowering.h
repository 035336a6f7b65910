// Lowering: translates a recorded ATen or TTNN call into steps of tilefuzz's ops.
#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "corpus/import/draft.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz::importing {

inline CallArg Named(Draft& draft, std::string_view name) {
  return draft.Get(Draft::kByNameOnly, {name});
}

// Keyed by op name, without namespace, overload or in-place suffix.
using Lowerings = std::map<std::string_view, std::function<void(Draft&)>>;

// The ops common to ATen and TTNN. The next two include them.
Lowerings SharedLowerings();
Lowerings AtenLowerings();
Lowerings TtnnLowerings();

// For a shipped op whose binding calls TTNN's function as it is, or an ATen op with the same names
// for its arguments.
void LowerByDescription(const OpSpec& op, bool is_aten, Draft& draft);
// The ATen ops that become shipped ones, but not by name.
Lowerings AtenLoweringsToShippedOps();
// For a matmul or a linear that fuses an activation.
void LowerWithActivation(std::string_view op, Draft& draft);

// Gives the last step the configs of a TTNN call.
void ReadConfigs(Draft& draft);
// Adds what a TTNN call asks of its output to the last step.
void RequestOutput(Draft& draft);

// Slices as torch does: bounds may count from the end, and lie beyond it.
std::string AddSlice(Draft& draft, const std::string& input, const Shape& shape, Dims begin,
                     Dims end, const Dims& step);

// `name` is "layer_norm" or "rms_norm".
void AddNorm(Draft& draft, std::string_view name, const CallArg& weight, const CallArg& bias,
             double epsilon);

// One amount for both sides of each axis, from that or from [top, bottom, left, right].
Dims EvenPadding(const CallArg& given, int axes);

// A pool over x as it is given. `first` is the position of the kernel's size.
void AddPool(Draft& draft, std::string_view name, const TracedTensor& x, int first);

// With the weight and bias on the host, as our convs take them. The window has 1 or 2 axes.
struct ConvWindow {
  Dims stride;
  Dims padding;
  Dims dilation;
  int64_t groups = 1;
};
void AddConv(Draft& draft, const TracedTensor& x, const TracedTensor& weight, const CallArg& bias,
             const ConvWindow& window);

}  // namespace tilefuzz::importing
