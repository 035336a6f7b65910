// The unary ops on the device model, in float32.
#include <cmath>
#include <numbers>

#include "core/tensor/number_format.h"
#include "ops/layout/map_elements.h"
#include "ops/plan/device_op.h"
#include "ops/plan/pages.h"

namespace tilefuzz::unary {
namespace {

template <typename T, auto kFunction>
void Apply(std::span<T> values, double /*parameter*/) {
  MapLanes(values, kFunction);
}

// The parameter is the input's dtype, in which the result wraps.
template <auto kFunction>
void ApplyAndWrap(std::span<int64_t> values, double parameter) {
  const auto dtype = static_cast<DType>(parameter);
  for (int64_t& value : values) value = WrapInteger(dtype, kFunction(value));
}

template <auto kFunction, bool kTakesIntegers>
Tensor Run(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  layout::ElementFunction function = {.on_floats = Apply<float, kFunction>};
  if constexpr (kTakesIntegers) {
    function.on_integers = ApplyAndWrap<kFunction>;
    function.parameter = static_cast<double>(x.dtype());
  } else {
    RequireFloat(x);
  }
  Tensor output = call.device.Allocate(OutputSpec(call, x.spec));
  layout::MapElements(call.device, "unary", function, x, output);
  return output;
}

template <typename Function>
DeviceOp OnFloats(std::string_view name, Function /*function*/) {
  return {name, Run<Function{}, false>};
}

template <typename Function>
DeviceOp OnAll(std::string_view name, Function /*function*/) {
  return {name, Run<Function{}, true>};
}

}  // namespace

DeviceFamily Plans() {
  return {
      {
          OnAll("relu", [](auto x) { return x < 0 ? 0 : x; }),
          OnAll("neg", [](auto x) { return -x; }),
          OnAll("abs", [](auto x) { return std::abs(x); }),
          OnFloats("exp", [](float x) { return std::exp(x); }),
          OnFloats("log", [](float x) { return std::log(x); }),
          OnFloats("sqrt", [](float x) { return std::sqrt(x); }),
          OnFloats("rsqrt", [](float x) { return 1 / std::sqrt(x); }),
          OnFloats("reciprocal", [](float x) { return 1 / x; }),
          OnFloats("sigmoid", [](float x) { return 1 / (1 + std::exp(-x)); }),
          OnFloats("tanh", [](float x) { return std::tanh(x); }),
          OnFloats("gelu",
                   [](float x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2_v<float>); }),
          OnFloats("silu", [](float x) { return x / (1 + std::exp(-x)); }),
      },
      layout::MapVariants("unary")};
}

}  // namespace tilefuzz::unary
