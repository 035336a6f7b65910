#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "ops/spec/call.h"
#include "ops/spec/torch_accepts.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

// A tensor that holds 0, 1, 2 and so on.
std::string Counting(std::string_view name, const Dims& shape, std::string_view more) {
  return Cat('"', name, R"(": {"shape": )", shape, R"(, "data": {"kind": "index"}, )", more, "}");
}

std::string StepOf(std::string_view op, std::string_view inputs, std::string_view args) {
  return Cat(R"({"op": ")", op, R"(", "inputs": )", inputs, R"(, "args": {)", args,
             R"(}, "output": "y"})");
}

// Every test runs in both layouts.
class Movement : public ::testing::TestWithParam<const char*> {
 protected:
  static std::string Format(std::string_view dtype = "float32") {
    return Cat(R"("dtype": ")", dtype, R"(", "layout": ")", GetParam(), '"');
  }
  static Case Move(std::string_view op, const Dims& shape, std::string_view args,
                   std::string_view dtype = "float32") {
    return CaseOf(Counting("x", shape, Format(dtype)), StepOf(op, R"(["x"])", args));
  }
  static Case Concat(const Dims& a, const Dims& b, int dim) {
    return CaseOf(Cat(Counting("a", a, Format()), ", ", Counting("b", b, Format())),
                  StepOf("concat", R"(["a", "b"])", Cat(R"("dim": )", dim)));
  }
};

void ExpectOutput(const Case& c, const Shape& shape, const HostValues& values) {
  const HostTensor output = OutputOnModel(c);
  EXPECT_EQ(ToString(output.shape), ToString(shape));
  EXPECT_EQ(output.values, values);
}

TEST_P(Movement, PermuteNamesTheSourceOfEachDim) {
  ExpectOutput(Move("permute", {2, 2, 3}, R"("dims": [2, 0, 1])"), {3, 2, 2},
               {0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11});
}

TEST_P(Movement, TransposeSwapsAnyTwoDims) {
  ExpectOutput(Move("transpose", {2, 3}, R"("dims": [-1, 0])"), {3, 2}, {0, 3, 1, 4, 2, 5});
  ExpectOutput(Move("transpose", {2, 2, 1, 1}, R"("dims": [0, 1])"), {2, 2, 1, 1}, {0, 2, 1, 3});
  ExpectOutput(Move("transpose", {}, R"("dims": [0, -1])"), {}, {0});
}

TEST_P(Movement, SqueezeDropsOnlyADimOfOne) {
  ExpectOutput(Move("squeeze", {3, 1}, R"("dim": -1)"), {3}, {0, 1, 2});
  ExpectOutput(Move("squeeze", {3, 1}, R"("dim": 0)"), {3, 1}, {0, 1, 2});
}

TEST_P(Movement, UnsqueezeCountsFromTheEndOfTheOutput) {
  ExpectOutput(Move("unsqueeze", {2}, R"("dim": -1)"), {2, 1}, {0, 1});
}

TEST_P(Movement, ExpandAddsDimsAndKeepsMinusOne) {
  ExpectOutput(Move("expand", {2, 1}, R"("shape": [2, -1, 2])"), {2, 2, 2},
               {0, 0, 1, 1, 0, 0, 1, 1});
}

TEST_P(Movement, RepeatTakesMoreCountsThanDims) {
  ExpectOutput(Move("repeat", {2}, R"("repeats": [2, 2])"), {2, 4}, {0, 1, 0, 1, 0, 1, 0, 1});
  ExpectOutput(Move("repeat", {2}, R"("repeats": [0])"), {0}, {});
}

TEST_P(Movement, RepeatCarriesItsPeriodAcrossChunks) {
  const HostTensor y = OutputOnModel(Move("repeat", {3}, R"("repeats": [343])"));
  EXPECT_THAT(std::vector(y.values.begin() + 1023, y.values.end()), ElementsAre(0, 1, 2, 0, 1, 2));
}

TEST_P(Movement, SliceStepsAndCountsFromTheEnd) {
  ExpectOutput(Move("slice", {3, 6}, R"("begin": [1, -5], "end": [3, 6], "step": [1, 2])"), {2, 3},
               {7, 9, 11, 13, 15, 17});
  ExpectOutput(Move("slice", {3000}, R"("begin": [1], "end": [3000], "step": [1499])"), {3},
               {1, 1500, 2999});
}

TEST_P(Movement, PadGrowsTheLogicalShape) {
  ExpectOutput(Move("pad", {1, 2}, R"("padding": [[0, 1], [1, 0]], "value": 7)"), {2, 3},
               {7, 0, 1, 7, 7, 7});
  ExpectOutput(Move("pad", {0}, R"("padding": [[0, 2]], "value": 7)"), {2}, {7, 7});
}

TEST_P(Movement, PadFillsWithAnyNumberOfTheDType) {
  ExpectOutput(Move("pad", {1}, R"("padding": [[0, 1]], "value": 4294967295)", "uint32"), {2},
               {0, 4294967295});
  ExpectOutput(Move("pad", {1}, R"("padding": [[1, 0]], "value": "-inf")"), {2},
               {-std::numeric_limits<double>::infinity(), 0});
  EXPECT_THAT(OutputOnModel(Move("pad", {1}, R"("padding": [[0, 1]], "value": "nan")")).values,
              ElementsAre(0, IsNan()));
}

TEST_P(Movement, ConcatInterleavesItsInputs) {
  ExpectOutput(Concat({2, 1}, {2, 2}, 1), {2, 3}, {0, 0, 1, 1, 2, 3});
  ExpectOutput(Concat({0, 2}, {1, 2}, 0), {1, 2}, {0, 1});
}

TEST_P(Movement, ConcatTakesMoreInputsThanAProgramHasBuffers) {
  const std::string inputs = Cat("[", Join(std::vector<std::string>(256, R"("x")")), "]");
  const HostTensor y = OutputOnModel(
      CaseOf(Counting("x", {1, 2}, Format()), StepOf("concat", inputs, R"("dim": 0)")));
  EXPECT_EQ(y.shape, Shape({256, 2}));
  EXPECT_EQ(y.values.back(), 1);
}

TEST_P(Movement, InvalidCallsAreRefused) {
  for (const Case& c : {
           Move("permute", {2, 3}, R"("dims": [0, -2])"),
           Move("transpose", {2, 3}, R"("dims": [0, 2])"),
           Move("unsqueeze", {2}, R"("dim": 2)"),
           Move("expand", {2}, R"("shape": [4])"),
           Move("expand", {2}, R"("shape": [-1, 2])"),
           Move("repeat", {2}, R"("repeats": [-1])"),
           Move("slice", {50}, R"("begin": [0], "end": [60])"),
           Move("slice", {5}, R"("begin": [0], "end": [5], "step": [0])"),
           Move("pad", {2}, R"("padding": [[0, 1], [0, 1]])"),
           Concat({2, 31}, {2, 32}, 0),
           Concat({}, {}, 0),
       }) {
    EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused) << c.steps[0].op;
  }
}

TEST_P(Movement, OnlySlicesThatTorchClampsAreMarked) {
  const auto marked = [](std::string_view args) {
    return TorchAccepts(Trace(Move("slice", {5}, args))[0].inferred.status());
  };
  EXPECT_TRUE(marked(R"("begin": [0], "end": [6])"));
  EXPECT_TRUE(marked(R"("begin": [3], "end": [2])"));
  EXPECT_FALSE(marked(R"("begin": [0], "end": [6], "step": [0])"));
}

INSTANTIATE_TEST_SUITE_P(, Movement, ::testing::Values("tile", "row_major"),
                         [](const auto& test) { return test.param; });

TEST(ShardedConcat, JoinsWidthShardsPlaneByPlane) {
  constexpr std::string_view kSharded = R"("layout": "row_major", "memory": {"buffer": "l1",
      "strategy": "width", "grid": [[0, 0, 1, 0]], "shard_shape": [2, 1]})";
  ExpectOutput(
      CaseOf(Counting("x", {2, 1, 2}, kSharded), StepOf("concat", R"(["x", "x"])", R"("dim": 1)")),
      {2, 2, 2}, {0, 1, 0, 1, 2, 3, 2, 3});
}

}  // namespace
}  // namespace tilefuzz
