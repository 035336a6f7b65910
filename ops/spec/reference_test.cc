// Checks the references that are blocked, vectorised or indexed by strides against textbook loops.
#include "ops/spec/reference.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/vectorized.h"
#include "ops/spec/call.h"
#include "ops/spec/draw.h"
#include "ops/spec/sum_bound.h"

namespace tilefuzz {
namespace {

using Numbers = std::vector<double>;

// One call's random inputs, and the reference's answer for them.
struct Sample {
  // The element of an input at these coordinates, which it is broadcast to.
  double At(int input, const Dims& at) const {
    const Shape& shape = call.shape(input);
    int64_t position = 0;
    for (int i = -shape.rank(); i < 0; ++i) {
      position = position * shape[i] + (shape[i] == 1 ? 0 : at[i]);
    }
    return inputs[input].at(position);
  }

  Call call;
  std::vector<Numbers> inputs;
  Dims output;
  Expected expected{0};
};

class ReferenceLoops : public testing::TestWithParam<InstructionSet> {
 protected:
  void SetUp() override {
    if (GetParam() > WidestInstructionSet()) GTEST_SKIP() << "this processor lacks it";
    instruction_set = GetParam();
  }
  void TearDown() override { instruction_set = WidestInstructionSet(); }

  // Inputs are odd multiples of 1/8, so that their sums are exact in any order but still get an
  // error bound, which whole numbers would not.
  Sample Evaluate(std::string_view name, const std::vector<Dims>& shapes,
                  const Args::Map& args = {}) {
    const OpSpec& op = *FindOp(name);
    Sample sample;
    for (const Dims& shape : shapes) {
      sample.call.inputs.emplace_back(TensorSpec{Shape(shape), DType::kFloat32});
      for (double& value : sample.inputs.emplace_back(shape.Product())) {
        value = static_cast<double>(2 * draw.Between(-8, 7) + 1) / 8;
      }
    }
    sample.call.args.map() = args;
    FillFixedDefaults(op, sample.call.args);
    const Shape output = op.infer(sample.call).value().shape;
    sample.output = output.dims();
    sample.expected = Expected(output.elements());
    op.reference({sample.call, {sample.inputs.begin(), sample.inputs.end()}, precision, output},
                 sample.expected);
    return sample;
  }

  // A matrix unit's precision takes another path through the sums of products.
  void DrawPrecision() { precision.terms_per_rounding = draw.Among({0, 16}); }

  Dims DrawDims() {
    Dims dims;
    for (int64_t left = draw.Between(1, 4); left > 0; --left) dims.push_back(draw.Between(1, 9));
    return dims;
  }

  // A shape that broadcasts to `dims`.
  Dims DrawCollapsed(Dims dims) {
    for (int64_t& dim : dims) dim = draw.Percent(35) ? 1 : dim;
    return dims.Slice(draw.Percent(30) ? 1 : 0);
  }

  // Element i must be centred on the sum, and as wide as the bound for that many products. The
  // reference looks at the running sum only now and then, so its peak may be below the true one.
  void CheckSum(const Sample& sample, int64_t i, const RunningSum& sum, int64_t products) const {
    const SumBound bound(precision, products, SumBound::Terms::kProducts);
    SumSizes lowest_peak = sum.sizes();
    lowest_peak.peak = std::abs(sum.value());
    const double radius = (sample.expected.high(i) - sample.expected.low(i)) / 2;
    ASSERT_NEAR(sample.expected.low(i) + radius, sum.value(), 1e-9) << "element " << i;
    ASSERT_GE(radius, bound.Radius(lowest_peak) * (1 - 1e-6)) << "element " << i;
    ASSERT_LE(radius, bound.Radius(sum.sizes()) * (1 + 1e-6)) << "element " << i;
  }

  Draw draw{/*seed=*/1, 0, 0};
  Precision precision;
};

// Whether element i's interval holds `value`, and little else.
testing::AssertionResult IsAround(const Sample& sample, int64_t i, double value) {
  const double low = sample.expected.low(i);
  const double high = sample.expected.high(i);
  if (low <= value && value <= high && high - low <= 0.01 * std::max(std::abs(value), 1.0)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << Cat("element ", i, " is ", value, ", not ", low, " to ", high);
}

// The blocks of ProductSums are 4 and 256 rows, 32 and 128 terms, and 2 to 32 columns.
TEST_P(ReferenceLoops, Linear) {
  for (int round = 0; round < 60; ++round) {
    DrawPrecision();
    const int64_t rows = round % 6 == 0 ? draw.Between(255, 261) : draw.Between(1, 9);
    const int64_t inner = round % 6 == 1 ? draw.Among({127, 128, 129, 257}) : draw.Between(1, 40);
    const int64_t columns = draw.Between(1, rows * inner > 400 ? 9 : 70);
    const Dims a = {draw.Between(1, 2), 1, rows, inner};
    const Dims b = {draw.Between(1, 2), inner, columns};
    const bool has_bias = draw.Percent(60);
    std::vector<Dims> shapes = {a, b};
    if (has_bias) shapes.push_back(DrawCollapsed({2, a[0], b[0], rows, columns}));
    SCOPED_TRACE(Join(shapes));

    const Sample sample = Evaluate("linear", shapes);
    for (int64_t i = 0; i < sample.expected.size(); ++i) {
      const Dims at = sample.output.Unravel(i);
      RunningSum sum;
      for (int64_t k = 0; k < inner; ++k) {
        sum.Add(sample.inputs[0][(at[-4] * rows + at[-2]) * inner + k] *
                sample.inputs[1][(at[-3] * inner + k) * columns + at[-1]]);
      }
      if (has_bias) sum.Add(sample.At(2, at));
      ASSERT_NO_FATAL_FAILURE(CheckSum(sample, i, sum, inner + (has_bias ? 1 : 0)));
    }
  }
}

TEST_P(ReferenceLoops, Conv2d) {
  for (int round = 0; round < 30; ++round) {
    DrawPrecision();
    // One of the image, a group's inputs and its outputs is larger than a block.
    const int64_t side = round % 3 == 0 ? 18 : 3;
    const int64_t inputs = round % 3 == 1 ? draw.Among({33, 129}) : draw.Between(1, 3);
    const int64_t outputs = draw.Between(1, round % 3 == 2 ? 35 : 2);
    const int64_t groups = draw.Between(1, 3);
    const auto pair = [&](int64_t low, int64_t high) {
      return Dims{draw.Between(low, high), draw.Between(low, high)};
    };
    const Dims size = pair(side, side + 2), kernel = pair(1, 2), stride = pair(1, 2),
               padding = pair(0, 1), dilation = pair(1, 2);
    const std::vector<Dims> shapes = {{2, size[0], size[1], groups * inputs},
                                      {groups * outputs, inputs, kernel[0], kernel[1]},
                                      {groups * outputs}};
    SCOPED_TRACE(
        Cat(Join(shapes), " stride ", stride, " padding ", padding, " dilation ", dilation));

    const Sample sample = Evaluate(
        "conv2d", shapes,
        {{"stride", stride}, {"padding", padding}, {"dilation", dilation}, {"groups", groups}});
    const auto windows = [&](int d) {
      return (size[d] + 2 * padding[d] - dilation[d] * (kernel[d] - 1) - 1) / stride[d] + 1;
    };
    const Dims output = {2, windows(0), windows(1), groups * outputs};
    ASSERT_EQ(sample.expected.size(), output.Product());
    // A matrix unit also multiplies by the zeros that stand for the other groups' weights.
    const int64_t per_tap =
        std::max(inputs, std::min<int64_t>(groups * inputs, precision.terms_per_rounding));
    for (int64_t i = 0; i < output.Product(); ++i) {
      const Dims at = output.Unravel(i);
      RunningSum sum;
      for (int64_t ky = 0; ky < kernel[0]; ++ky) {
        for (int64_t kx = 0; kx < kernel[1]; ++kx) {
          const int64_t y = at[1] * stride[0] - padding[0] + ky * dilation[0];
          const int64_t x = at[2] * stride[1] - padding[1] + kx * dilation[1];
          if (y < 0 || y >= size[0] || x < 0 || x >= size[1]) continue;
          for (int64_t c = 0; c < inputs; ++c) {
            sum.Add(sample.At(0, {at[0], y, x, at[3] / outputs * inputs + c}) *
                    sample.At(1, {at[3], c, ky, kx}));
          }
        }
      }
      sum.Add(sample.At(2, at));
      ASSERT_NO_FATAL_FAILURE(CheckSum(sample, i, sum, per_tap * kernel.Product() + 1));
    }
  }
}

// The reference adds a line in 8 running sums. Softmax and the norms use the same code.
TEST_P(ReferenceLoops, Reductions) {
  for (int round = 0; round < 60; ++round) {
    const Dims shape = DrawDims();
    const Dims axes =
        draw.Permutation(shape.size()).Slice(static_cast<int>(draw.Between(0, shape.size() - 1)));
    SCOPED_TRACE(Cat(shape, " along ", axes));
    for (const std::string_view op : {"sum", "var"}) {
      const Sample sample = Evaluate(op, {shape}, {{"dim", axes}, {"keepdim", true}});
      std::vector<Numbers> lines(sample.expected.size());
      for (int64_t i = 0; i < shape.Product(); ++i) {
        Dims at = shape.Unravel(i);
        for (const int64_t axis : axes) at[axis] = 0;
        lines[Dot(at, sample.output.Strides())].push_back(sample.inputs[0][i]);
      }
      for (int64_t i = 0; i < std::ssize(lines); ++i) {
        const auto count = static_cast<double>(lines[i].size());
        if (op == "var" && count == 1) continue;
        double sum = 0, squares = 0;
        for (const double x : lines[i]) sum += x;
        for (const double x : lines[i]) squares += (x - sum / count) * (x - sum / count);
        const double value = op == "sum" ? sum : squares / (count - 1);
        ASSERT_NEAR((sample.expected.low(i) + sample.expected.high(i)) / 2, value, 1e-9) << op;
      }
    }
  }
}

TEST_P(ReferenceLoops, Broadcasting) {
  for (int round = 0; round < 60; ++round) {
    const Dims full = DrawDims();
    const std::vector<Dims> shapes = {DrawCollapsed(full), DrawCollapsed(full)};
    const Sample sample = Evaluate("subtract", shapes);
    for (int64_t i = 0; i < sample.expected.size(); ++i) {
      const Dims at = sample.output.Unravel(i);
      ASSERT_TRUE(IsAround(sample, i, sample.At(0, at) - sample.At(1, at))) << Join(shapes);
    }
  }
}

// Slice, pad and repeat walk their input with the same code.
TEST_P(ReferenceLoops, Permute) {
  for (int round = 0; round < 30; ++round) {
    const Dims shape = DrawDims();
    const Dims order = draw.Permutation(shape.size());
    const Sample sample = Evaluate("permute", {shape}, {{"dims", order}});
    for (int64_t i = 0; i < sample.expected.size(); ++i) {
      const Dims at = sample.output.Unravel(i);
      Dims from = at;
      for (int dim = 0; dim < order.size(); ++dim) from[order[dim]] = at[dim];
      ASSERT_TRUE(IsAround(sample, i, sample.At(0, from))) << Cat(shape, " by ", order);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, ReferenceLoops,
                         testing::Values(InstructionSet::kBaseline, InstructionSet::kAvx2,
                                         InstructionSet::kAvx512),
                         [](const auto& test) { return std::string(NameOf(test.param)); });

}  // namespace
}  // namespace tilefuzz
