#include "features/data_features.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/spec/reference.h"

namespace tilefuzz {
namespace {

// A condition may be asked of thousands of cases for each one that is run.
constexpr int64_t kMostValuesToCount = int64_t{1} << 20;
constexpr int64_t kMostWorkToCount = int64_t{1} << 26;

// How large the recipe lets a value be, roughly.
double Magnitude(const Input& x) {
  const Data& data = x.data;
  const double most = IsInteger(x.spec.dtype) ? static_cast<double>(HighestInteger(x.spec.dtype))
                                              : std::numeric_limits<float>::max();
  double largest = std::abs(data.value);
  for (const double value : data.values) largest = std::max(largest, std::abs(value));
  if (data.kind == DataKind::kUniform || data.kind == DataKind::kSpiked) {
    largest = std::max({largest, std::abs(data.low), std::abs(data.high)});
  }
  if (data.kind == DataKind::kIndex) largest = static_cast<double>(x.spec.shape.elements());
  if (data.kind == DataKind::kNormal) largest = 4;
  return std::min(std::ceil(data.kind == DataKind::kSpecial ? most : largest),
                  std::min(most, 1e15));
}

bool IsOf(ValueClass counted, double value) {
  if (counted == ValueClass::kNonFinite) return !std::isfinite(value);
  return counted == ValueClass::kZero ? value == 0 : value < 0;
}

bool IsSurelyFinite(const Data& data) {
  constexpr double kFarFromOverflow = 1e30;
  if (data.kind != DataKind::kUniform)
    return data.kind == DataKind::kNormal || data.kind == DataKind::kIndex;
  return std::abs(data.low) < kFarFromOverflow && std::abs(data.high) < kFarFromOverflow;
}

const Input* Supplied(const StepView& step, size_t input) {
  return step.c.shapes_only ? nullptr : step.c.FindTensor(step.c.steps[step.index].inputs[input]);
}

HostTensor TensorOf(const Input& x) { return MakeTensor(x.spec.shape, x.spec.dtype, x.data); }

}  // namespace

bool OneSigned(const Data& data, double sign) {
  const auto has_sign = [&](double value) { return value * sign > 0; };
  if (data.kind == DataKind::kUniform) return has_sign(data.low) && has_sign(data.high);
  if (data.kind == DataKind::kValues) return std::ranges::all_of(data.values, has_sign);
  return data.kind == DataKind::kConstant && has_sign(data.value);
}

MaybeValue LargestValue(const StepView& step) {
  double largest = 0;
  for (const Input& x : step.c.tensors) largest = std::max(largest, Magnitude(x));
  return largest;
}

MaybeValue CountInInput(const StepView& step, size_t input, ValueClass counted) {
  const Input* x = Supplied(step, input);
  if (x == nullptr || (counted == ValueClass::kNonFinite && IsSurelyFinite(x->data)))
    return ValueOf(0);
  if (x->spec.shape.elements() > kMostValuesToCount) return std::nullopt;
  return ValueOf(std::ranges::count_if(TensorOf(*x).values,
                                       [=](double value) { return IsOf(counted, value); }));
}

MaybeValue FiniteData(const StepView& step) {
  for (size_t i = 0; i < step.traced.call.inputs.size(); ++i) {
    if (!step.traced.call.Has(i)) continue;
    const MaybeValue count = CountInInput(step, i, ValueClass::kNonFinite);
    if (count != ValueOf(0)) return count ? ValueOf(false) : std::nullopt;
  }
  return ValueOf(true);
}

MaybeValue CountInOutput(const StepView& step, ValueClass counted) {
  const auto& [op, call, inferred] = step.traced;
  if (!op->reference) return std::nullopt;  // A feature must not run Python.
  const Shape& shape = inferred->output.shape;
  if (step.c.shapes_only || shape.elements() == 0) return ValueOf(0);
  if (shape.elements() > kMostValuesToCount || inferred->work > kMostWorkToCount)
    return std::nullopt;
  const Precision precision;
  std::vector<HostTensor> tensors(call.inputs.size());
  ReferenceInputs inputs = {call, std::vector<std::span<const double>>(tensors.size()), precision,
                            shape};
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!call.Has(i)) continue;
    if (Supplied(step, i) == nullptr) return ValueOf(0);
    if (call.shape(i).elements() > kMostValuesToCount) return std::nullopt;
    tensors[i] = TensorOf(*Supplied(step, i));
    inputs.values[i] = tensors[i].values;
  }
  Expected expected(shape.elements());
  op->reference(inputs, expected);
  int64_t count = 0;
  for (int64_t i = 0; i < expected.size(); ++i) {
    count += IsOf(counted, expected.low(i) / 2 + expected.high(i) / 2) ? 1 : 0;
  }
  return ValueOf(count);
}

}  // namespace tilefuzz
