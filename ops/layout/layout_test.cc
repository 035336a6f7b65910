#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsNan;

std::string X(std::string_view shape, std::string_view values, std::string_view more = "") {
  return Cat(R"("x": {"shape": )", shape, more, R"(, "data": {"kind": "values", "values": )",
             values, "}}");
}

std::string On(std::string_view op, std::string_view more = "") {
  return Cat(R"({"op": ")", op, R"(", "inputs": ["x"], "output": "y")", more, "}");
}

std::vector<std::string> ProgramsOf(const Case& c) {
  const Verdict verdict = CheckOnModel(c);
  EXPECT_EQ(verdict.outcome, Outcome::kPass) << verdict.FullMessage();
  return verdict.activity.programs;
}

TEST(Typecast, CutsFloatsTowardZero) {
  const Case c =
      CaseOf(X("[4]", "[-1.75, -0.5, 0.5, 2.5]"), On("typecast", R"(, "dtype": "int32")"));
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(-1, 0, 0, 2));
}

TEST(Typecast, WrapsIntegers) {
  const Case c = CaseOf(X("[3]", "[-1, 256, 300]", R"(, "dtype": "int32")"),
                        On("typecast", R"(, "dtype": "uint8")"));
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(255, 0, 44));
}

TEST(Typecast, LeavesAHostTensorOnTheHost) {
  const Case c = CaseOf(X("[2]", "[-1.75, 2.5]", R"(, "memory": {"buffer": "host"})"),
                        On("typecast", R"(, "dtype": "int32")"));
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(-1, 2));
  EXPECT_TRUE(CheckOnModel(c).output->placement->memory.on_host());
}

TEST(Typecast, RefusesARowMajorBlockFloat) {
  const Case c = CaseOf(R"("x": {"shape": [2, 2], "layout": "row_major"})",
                        On("typecast", R"(, "dtype": "bfloat8_b")"));
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused);
}

TEST(Reshape, WorksOutTheFreeDim) {
  const HostTensor y = OutputOnModel(
      CaseOf(X("[2, 3]", "[1, 2, 3, 4, 5, 6]"), On("reshape", R"(, "args": {"shape": [-1, 2]})")));
  EXPECT_EQ(y.shape, Shape({3, 2}));
  EXPECT_THAT(y.values, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Reshape, IsAViewOnlyWhereTheTilesStayTheSame) {
  const auto programs = [](std::string_view from, std::string_view to) {
    return ProgramsOf(CaseOf(Cat(R"("x": {"shape": )", from, "}"),
                             On("reshape", Cat(R"(, "args": {"shape": )", to, "}"))));
  };
  EXPECT_THAT(programs("[2, 32, 5]", "[64, 5]"), ElementsAre());
  EXPECT_THAT(programs("[2, 31, 5]", "[62, 5]"), ElementsAre("untilize", "tilize"));
}

TEST(Reshape, RefusesAnotherVolume) {
  const Case c =
      CaseOf(R"("x": {"shape": [2, 3]})", On("reshape", R"(, "args": {"shape": [32, 32]})"));
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused);
}

TEST(ToLayout, TurnsABlockFloatIntoBfloat16) {
  const Case c = CaseOf(R"("x": {"shape": [3, 17], "dtype": "bfloat4_b"})",
                        On("to_layout", R"(, "args": {"layout": "row_major"})"));
  EXPECT_EQ(CheckOnModel(c).output->placement->dtype, DType::kBfloat16);
}

TEST(ToLayout, LeavesAHostInputOnTheHost) {
  const Case c = CaseOf(R"("x": {"shape": [5], "memory": {"buffer": "host"}})",
                        On("to_layout", R"(, "args": {"layout": "row_major"})"));
  EXPECT_TRUE(CheckOnModel(c).output->placement->memory.on_host());
}

TEST(Unary, WorksOnEachCoresOwnShard) {
  const Case c = CaseOf(R"("x": {"shape": [70, 40], "memory": {"buffer": "l1", "strategy": "block",
                                 "grid": [[1, 1, 3, 2]], "shard_shape": [32, 32], "orientation": "col_major"}})",
                        On("relu"));
  EXPECT_THAT(ProgramsOf(c), ElementsAre("unary.shards"));
}

TEST(Unary, FollowsTorch) {
  const auto apply = [](std::string_view op) {
    return OutputOnModel(CaseOf(X("[3]", R"([-1, 0, "nan"])", R"(, "dtype": "float32")"), On(op)))
        .values;
  };
  EXPECT_THAT(apply("relu"), ElementsAre(0, 0, IsNan()));
  EXPECT_THAT(apply("log"), ElementsAre(IsNan(), -INFINITY, IsNan()));
  EXPECT_THAT(apply("gelu"), ElementsAre(DoubleNear(-0.15865525, 1e-7), 0, IsNan()));
  EXPECT_THAT(apply("silu"), ElementsAre(DoubleNear(-0.26894142, 1e-7), 0, IsNan()));
}

TEST(Unary, NegWrapsAnUnsignedInteger) {
  EXPECT_THAT(OutputOnModel(CaseOf(X("[2]", "[0, 1]", R"(, "dtype": "uint16")"), On("neg"))).values,
              ElementsAre(0, 65535));
}

}  // namespace
}  // namespace tilefuzz
