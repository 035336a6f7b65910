// The binary ops and `where` on the device model. Each binary op is a row of the table at the end.
#include <algorithm>
#include <cmath>
#include <functional>

#include "core/tensor/number_format.h"
#include "ops/binary/combine.h"
#include "ops/layout/convert.h"
#include "ops/layout/map_elements.h"
#include "ops/plan/device_op.h"
#include "ops/plan/pages.h"

namespace tilefuzz::binary {
namespace {

constexpr std::string_view kScalarFamily = "binary.with_scalar";

Shape BroadcastShape(const DeviceCall& call) {
  Dims full;
  for (const auto& input : call.inputs) {
    const Dims& dims = input->shape().dims();
    full = full.Lifted(dims.size());
    for (int i = -dims.size(); i < 0; ++i) {
      Require(dims[i] == full[i] || dims[i] == 1 || full[i] == 1, "sizes ", full[i], " and ",
              dims[i], " do not broadcast");
      if (dims[i] != 1) full[i] = dims[i];
    }
  }
  return Shape(full);
}

// Laid out and placed like the first input, unless the step says otherwise.
Tensor AllocateOutput(const DeviceCall& call, DType dtype) {
  const TensorSpec& first = call.input(0).spec;
  return call.device.Allocate(
      OutputSpec(call, {BroadcastShape(call), dtype, first.layout, first.memory}));
}

std::vector<Tensor> InputsInLayoutOf(const DeviceCall& call, const Tensor& output) {
  const auto convert = output.spec.tiled() ? layout::Tiled : layout::RowMajor;
  std::vector<Tensor> inputs;
  inputs.reserve(call.inputs.size());
  for (const auto& input : call.inputs) inputs.push_back(convert(call.device, *input));
  return inputs;
}

void RequireAlike(const Tensor& a, const Tensor& b) {
  Require(a.dtype() == b.dtype() || (!IsInteger(a.dtype()) && !IsInteger(b.dtype())),
          "a and b must both hold floats, or else integers of one dtype");
}

// `Number` is what the function computes in.
template <typename Function, typename Number, Lane T>
void OnPairs(Lanes<T>& lanes, int64_t count) {
  VectorizedFor(count, [a = lanes[0].data(), b = lanes[1].data()](int64_t i) {
    a[i] = static_cast<T>(Function()(static_cast<Number>(a[i]), static_cast<Number>(b[i])));
  });
}

template <typename Function>
void WithFloatScalar(std::span<float> values, double scalar) {
  const auto b = static_cast<float>(scalar);
  MapLanes(values, [b](float a) { return static_cast<float>(Function()(a, b)); });
}

// `Stored` is the input's element type, in which the scalar is taken and the result wraps.
template <typename Function, typename Number, typename Stored>
void WithIntegerScalar(std::span<int64_t> values, double scalar) {
  const auto b = static_cast<Number>(static_cast<Stored>(TruncateToInteger(scalar)));
  for (int64_t& a : values) a = static_cast<Stored>(Function()(static_cast<Number>(a), b));
}

template <typename Function, typename Number>
auto* WithScalarOf(DType dtype) {
  switch (dtype) {
    case DType::kUint8:
      return &WithIntegerScalar<Function, Number, uint8_t>;
    case DType::kUint16:
      return &WithIntegerScalar<Function, Number, uint16_t>;
    case DType::kUint32:
      return &WithIntegerScalar<Function, Number, uint32_t>;
    default:
      return &WithIntegerScalar<Function, Number, int32_t>;
  }
}

Tensor RunBinary(const DeviceCall& call, const Combiner& combiner,
                 layout::ElementFunction with_scalar) {
  const Tensor& a = call.input(0);
  Require(call.Has(1) != call.args.Has("scalar"), "the op takes either b or a scalar");
  if (combiner.on_integers == nullptr) RequireFloat(a);
  if (!call.Has(1)) {
    with_scalar.parameter = call.args.Number("scalar");
    Tensor output = call.device.Allocate(OutputSpec(call, a.spec));
    layout::MapElements(call.device, kScalarFamily, with_scalar, a, output);
    return output;
  }
  RequireAlike(a, call.input(1));
  Tensor output = AllocateOutput(call, a.dtype());
  Combine(call.device, combiner, InputsInLayoutOf(call, output), output);
  return output;
}

template <typename Function>
DeviceOp OnFloats(std::string_view name, Function /*function*/) {
  return {name, [](const DeviceCall& call) {
            return RunBinary(call, {OnPairs<Function, float, float>}, {WithFloatScalar<Function>});
          }};
}

// Integers are taken as `Number`: unsigned where results may wrap, signed where they are compared.
template <typename Number, typename Function>
DeviceOp OnAll(std::string_view name, Function /*function*/) {
  return {name, [](const DeviceCall& call) {
            return RunBinary(
                call, {OnPairs<Function, float, float>, OnPairs<Function, Number, int64_t>},
                {WithFloatScalar<Function>, WithScalarOf<Function, Number>(call.input(0).dtype())});
          }};
}

template <Lane T>
void Select(Lanes<T>& lanes, int64_t count) {
  auto& [mask, a, b] = lanes;
  for (int64_t i = 0; i < count; ++i) {
    const T if_set = a[i];
    const T if_clear = b[i];
    mask[i] = mask[i] != 0 ? if_set : if_clear;
  }
}

void Blend(Lanes<float>& lanes, int64_t count) {
  auto& [mask, a, b] = lanes;
  for (int64_t i = 0; i < count; ++i) mask[i] = mask[i] * a[i] + (1 - mask[i]) * b[i];
}

Tensor RunWhere(const DeviceCall& call) {
  RequireAlike(call.input(1), call.input(2));
  Tensor output = AllocateOutput(call, call.input(1).dtype());
  const std::vector<Tensor> inputs = InputsInLayoutOf(call, output);
  const bool blends =
      call.faults().on("where-blends-by-mask") && AnyIsBroadcast(inputs, output.shape());
  Combine(call.device, {blends ? Blend : Select<float>, Select<int64_t>, /*first_is_mask=*/true},
          inputs, output);
  return output;
}

}  // namespace

DeviceFamily Plans() {
  DeviceFamily family = {
      {
          OnAll<uint64_t>("add", std::plus()),
          OnAll<uint64_t>("subtract", std::minus()),
          OnAll<uint64_t>("multiply", std::multiplies()),
          OnFloats("divide", std::divides()),
          OnAll<int64_t>("maximum", [](auto a, auto b) { return a > b || std::isnan(a) ? a : b; }),
          OnAll<int64_t>("minimum", [](auto a, auto b) { return a < b || std::isnan(a) ? a : b; }),
          OnAll<int64_t>("gt", std::greater()),
          OnAll<int64_t>("lt", std::less()),
          OnAll<int64_t>("eq", std::equal_to()),
          {"where", RunWhere},
      },
      CombineVariants()};
  std::ranges::move(layout::MapVariants(kScalarFamily), std::back_inserter(family.variants));
  return family;
}

}  // namespace tilefuzz::binary
