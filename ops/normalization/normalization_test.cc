// softmax and the norms against values worked out by hand. The reference must agree with each too.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsNan;

constexpr std::string_view kWeight =
    R"("w": {"shape": [2], "data": {"kind": "values", "values": [2, 3]}})";
constexpr std::string_view kBias =
    R"("b": {"shape": [2], "layout": "row_major", "data": {"kind": "constant", "value": 10}})";

std::string X(std::string_view shape, std::string_view values) {
  return Cat(R"("x": {"padding": "nan", "shape": )", shape,
             R"(, "data": {"kind": "values", "values": )", values, "}}");
}

Case Apply(std::string_view op, std::string_view tensors, std::string_view args = "",
           std::string_view inputs = R"("x")") {
  return CaseOf(tensors, Cat(R"({"op": ")", op, R"(", "inputs": [)", inputs, R"(], "args": {)",
                             args, R"(}, "output": "y"})"));
}

HostValues Values(const Case& c) { return OutputOnModel(c).values; }

TEST(Softmax, WorksAlongAnyDim) {
  const std::string x = X("[2, 2, 1]", R"([500, 500, "-inf", 500])");
  EXPECT_THAT(Values(Apply("softmax", x)), ElementsAre(1, 1, IsNan(), 1));
  EXPECT_THAT(Values(Apply("softmax", x, R"("dim": 1)")), ElementsAre(0.5, 0.5, 0, 1));
  EXPECT_THAT(Values(Apply("softmax", x, R"("dim": 0)")), ElementsAre(1, 0.5, 0, 0.5));
  EXPECT_THAT(Values(Apply("softmax", X("[]", "[-7]"))), ElementsAre(1));
  EXPECT_EQ(CheckOnModel(Apply("softmax", x, R"("dim": 3)")).outcome, Outcome::kRefused);
}

TEST(Softmax, NanAndInfinitySpoilTheirOwnLineOnly) {
  EXPECT_THAT(Values(Apply("softmax", X("[3, 2]", R"([1, "nan", "inf", 1, 1, 1])"))),
              ElementsAre(IsNan(), IsNan(), IsNan(), IsNan(), 0.5, 0.5));
}

TEST(Softmax, StreamsARowThatL1CannotHold) {
  const Case c = Apply(
      "softmax",
      R"("x": {"shape": [16384], "dtype": "float32", "data": {"kind": "constant", "value": 3}})");
  EXPECT_THAT(Values(c), Each(0x1p-14));
  EXPECT_EQ(CheckOnModel(c, {"softmax-never-streams"}).property, Property::kFits);
}

TEST(Norm, LayerNormTakesWeightAndBiasInEitherLayout) {
  const std::string x = X("[2, 2]", "[1, 5, 8, 2]");
  EXPECT_THAT(Values(Apply("layer_norm", x)), ElementsAre(-1, 1, 1, -1));
  EXPECT_THAT(Values(Apply("layer_norm", Cat(x, ",", kWeight, ",", kBias), "", R"("x", "w", "b")")),
              ElementsAre(8, 13, 12, 7));
  EXPECT_THAT(Values(Apply("layer_norm", Cat(x, ",", kBias), "", R"("x", null, "b")")),
              ElementsAre(9, 11, 11, 9));
}

TEST(Norm, EpsilonIsAddedUnderTheRoot) {
  EXPECT_THAT(Values(Apply("layer_norm", X("[2]", "[1, 5]"), R"("epsilon": 12)")),
              ElementsAre(-0.5, 0.5));
}

TEST(Norm, RmsNormKeepsTheMean) {
  EXPECT_THAT(Values(Apply("rms_norm", X("[4]", "[6, 0, 0, 0]"))), ElementsAre(2, 0, 0, 0));
  EXPECT_THAT(Values(Apply("rms_norm", X("[2]", R"(["inf", 1])"))), ElementsAre(IsNan(), 0));
}

TEST(Norm, RefusesAWeightOfAnotherWidth) {
  const Case c = Apply("rms_norm", Cat(X("[3]", "[1, 2, 3]"), ",", kWeight), "", R"("x", "w")");
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused);
}

TEST(Norm, OnlyARowWithNoSpreadAndNextToNoEpsilonIsUndetermined) {
  const std::string x = X("[2, 2]", "[3, 3, 1, 5]");
  EXPECT_EQ(CheckOnModel(Apply("layer_norm", x, R"("epsilon": 1e-4)")).undetermined_elements, 0);
  EXPECT_EQ(CheckOnModel(Apply("layer_norm", x)).undetermined_elements, 2);
  EXPECT_EQ(CheckOnModel(Apply("layer_norm", x, R"("epsilon": 0)")).undetermined_elements, 2);
}

TEST(Norm, SummedPaddingShowsInBfloat16) {
  const Case c = Apply("layer_norm", R"("x": {"shape": [1, 197], "padding": 0.25})");
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kPass);
  EXPECT_EQ(CheckOnModel(c, {"norm-assumes-zero-padding"}).property, Property::kValues);
}

}  // namespace
}  // namespace tilefuzz
