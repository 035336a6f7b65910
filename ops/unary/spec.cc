// Functions of one element. Each is a row of the table at the end.
#include <cmath>
#include <functional>
#include <numbers>

#include "core/tensor/number_format.h"
#include "ops/described/to_spec.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/reference.h"

namespace tilefuzz::unary {
namespace {

using Function = double (*)(double);

OpSpec Elementwise(std::string_view name, std::string_view summary,
                   const described::ErrorModel& error) {
  OpSpec spec = described::BuiltInSpec(name, "x: [*s] -> y: [*s]", error);
  spec.summary = summary;
  spec.is_elementwise = true;
  spec.into = "output_tensor";
  // Every shape fits, so there is nothing to fit or to draw.
  spec.draw_shape = nullptr;
  spec.draw = nullptr;
  return spec;
}

// Selects or flips a sign, so it is exact, and defined on integers too.
template <typename Selection>
OpSpec Exact(std::string_view name, std::string_view summary, Selection function) {
  OpSpec spec = Elementwise(name, summary, {});
  spec.inputs[0].dtypes = DTypes::kAny;
  spec.reference = [function](const ReferenceInputs& in, Expected& expected) {
    const DType dtype = in.call.input(0).dtype;
    const auto expect = [&](auto wrap) {
      VectorizedFor(expected.size(), [=, x = in.values[0], y = expected.ExactValues()](int64_t i) {
        y[i] = wrap(function(x[i]));
      });
    };
    IsInteger(dtype) ? WithRounding(dtype, expect) : expect(std::identity());
  };
  return spec;
}

struct Rounded {
  std::string_view name;
  std::string_view summary;
  Function function;
  int operations;  // How many roundings float32 may need.
  double low;      // The default data's range, which bfloat4_b must not round to a pole.
  double high;
  // What the error is relative to, if terms cancel or an intermediate leaves the range of float32.
  double (*scale)(double x, double y) = [](double /*x*/, double y) { return y; };
};

OpSpec ToSpec(const Rounded& op) {
  OpSpec spec = Elementwise(op.name, op.summary, {.smooth = described::ErrorModel::Smooth()});
  spec.inputs[0].data = [op](const Call&) { return UniformData(op.low, op.high); };
  spec.inputs[0].needs_positive_data = std::isnan(op.function(-1));
  spec.reference = [op](const ReferenceInputs& in, Expected& expected) {
    for (int64_t i = 0; i < expected.size(); ++i) {
      const double x = in.values[0][i];
      const double y = op.function(x);
      expected.Near(i, y, ArithmeticRadius(in.precision, op.scale(x, y), op.operations));
    }
  };
  return spec;
}

OpSpec Activation(const Rounded& op) {
  OpSpec spec = ToSpec(op);
  spec.is_activation = true;
  return spec;
}

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double Gelu(double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }

// 1 + erf(x) cancels for negative x, which leaves an error in proportion to x.
double GeluScale(double x, double /*y*/) { return x; }
// Once exp(-x) overflows, x / inf is 0 where the true value is still about 2^-121.
double SiluScale(double x, double y) { return x < -87 ? 0x1p-96 : y; }

}  // namespace

std::vector<OpSpec> Specs() {
  return {
      Exact("relu", "max(x, 0)", [](double x) { return x < 0 ? 0 : x; }),
      Exact("neg", "-x", [](double x) { return -x; }),
      Exact("abs", "The magnitude of x", [](double x) { return std::abs(x); }),
      ToSpec({"exp", "e to the x", [](double x) { return std::exp(x); }, 1, -4, 4}),
      ToSpec({"log", "The natural logarithm", [](double x) { return std::log(x); }, 1, 0.5, 4}),
      ToSpec({"sqrt", "The square root", [](double x) { return std::sqrt(x); }, 1, 0, 8}),
      ToSpec({"rsqrt", "1 / sqrt(x)", [](double x) { return 1 / std::sqrt(x); }, 2, 0.5, 4}),
      ToSpec({"reciprocal", "1 / x", [](double x) { return 1 / x; }, 1, 0.5, 4}),
      ToSpec({"sigmoid", "1 / (1 + exp(-x))", Sigmoid, 3, -6, 6}),
      ToSpec({"tanh", "The hyperbolic tangent", [](double x) { return std::tanh(x); }, 3, -4, 4}),
      Activation({"gelu", "x * (1 + erf(x / sqrt(2))) / 2", Gelu, 3, -4, 4, GeluScale}),
      Activation(
          {"silu", "x * sigmoid(x)", [](double x) { return x * Sigmoid(x); }, 4, -6, 6, SiluScale}),
  };
}

}  // namespace tilefuzz::unary
