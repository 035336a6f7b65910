// Values worked out by hand for the binary ops and `where`. The reference must agree with each too.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "core/text.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

std::string Values(std::string_view name, std::string_view shape, std::string_view values,
                   std::string_view dtype = "float32", std::string_view layout = "tile") {
  return Cat('"', name, R"(": {"shape": [)", shape, R"(], "dtype": ")", dtype, R"(", "layout": ")",
             layout, R"(", "padding": 7, "data": {"kind": "values", "values": [)", values, "]}}");
}

Case Binary(std::string_view op, std::string_view a, std::string_view b,
            std::string_view more = "") {
  return CaseOf(Cat(a, ",", b),
                Cat(R"({"op": ")", op, R"(", "inputs": ["a", "b"], "output": "y")", more, "}"));
}

Case WithScalar(std::string_view op, std::string_view a, std::string_view scalar) {
  return CaseOf(a, Cat(R"({"op": ")", op, R"(", "inputs": ["a"], "args": {"scalar": )", scalar,
                       R"(}, "output": "y"})"));
}

Case Where(std::string_view condition, std::string_view a, std::string_view b) {
  return CaseOf(Cat(condition, ",", a, ",", b),
                R"({"op": "where", "inputs": ["c", "a", "b"], "output": "y"})");
}

HostValues ValuesOf(const Case& c) { return OutputOnModel(c).values; }

TEST(Binary, BroadcastsBothWaysInAnyMixOfLayouts) {
  for (const char* a_layout : {"tile", "row_major"}) {
    for (const char* b_layout : {"tile", "row_major"}) {
      const HostTensor y =
          OutputOnModel(Binary("subtract", Values("a", "2, 1", "10, 20", "float32", a_layout),
                               Values("b", "3", "1, 2, 3", "bfloat16", b_layout)));
      EXPECT_EQ(y.shape, (Shape{2, 3}));
      EXPECT_THAT(y.values, ElementsAre(9, 8, 7, 19, 18, 17));
    }
  }
}

TEST(Binary, TakesAScalarFromEachPlane) {
  EXPECT_THAT(ValuesOf(Binary("divide", Values("a", "2, 1, 2", "2, 4, 8, 12"),
                              Values("b", "2, 1, 1", "2, 4"))),
              ElementsAre(1, 2, 2, 3));
}

TEST(Binary, BroadcastsEachOuterDimByItself) {
  EXPECT_THAT(ValuesOf(Binary("add", Values("a", "2, 1, 1, 1, 1, 1, 1, 1", "10, 20"),
                              Values("b", "3, 1, 1, 1, 1, 1, 1", "1, 2, 3"))),
              ElementsAre(11, 12, 13, 21, 22, 23));
}

TEST(Binary, GivesScalarsAndEmptyTensors) {
  EXPECT_EQ(OutputOnModel(Binary("add", Values("a", "", "1"), Values("b", "", "2"))).shape,
            Shape());
  EXPECT_EQ(OutputOnModel(Binary("add", Values("a", "2, 1", "1, 2"), Values("b", "0", ""))).shape,
            (Shape{2, 0}));
}

TEST(Binary, IntegersAreExactAndWrap) {
  EXPECT_THAT(ValuesOf(Binary("multiply", Values("a", "2", "4294967295, 16777217", "uint32"),
                              Values("b", "1", "4294967295", "uint32"))),
              ElementsAre(1, 4278190079));
  EXPECT_THAT(ValuesOf(WithScalar("add", Values("a", "2", "2147483647, -3", "int32"), "1")),
              ElementsAre(-2147483648.0, -2));
}

TEST(Binary, IntegersWrapBeforeTheyTakeTheDTypeAskedFor) {
  EXPECT_THAT(ValuesOf(Binary("subtract", Values("a", "1", "1", "uint8"),
                              Values("b", "1", "2", "uint8"), R"(, "dtype": "float32")")),
              ElementsAre(255));
}

TEST(Binary, ExtremesPropagateNanFromEitherSide) {
  const std::string a = Values("a", "3", R"("nan", 1, 2)");
  const std::string b = Values("b", "3", R"(1, "nan", -5)");
  EXPECT_THAT(ValuesOf(Binary("maximum", a, b)), ElementsAre(IsNan(), IsNan(), 2));
  EXPECT_THAT(ValuesOf(Binary("minimum", a, b)), ElementsAre(IsNan(), IsNan(), -5));
}

TEST(Binary, ComparisonsGiveZeroOrOne) {
  const std::string a = Values("a", "4", R"(1, 2, 3, "nan")");
  EXPECT_THAT(ValuesOf(WithScalar("gt", a, "2")), ElementsAre(0, 0, 1, 0));
  EXPECT_THAT(ValuesOf(WithScalar("lt", a, "2")), ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(ValuesOf(WithScalar("eq", a, "2")), ElementsAre(0, 1, 0, 0));
}

TEST(Binary, RefusesSizesThatOnlyPadAlike) {
  const Case c = Binary("add", R"("a": {"shape": [2, 31]})", R"("b": {"shape": [2, 32]})");
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused);
}

TEST(Binary, RefusesACallWithNoSecondOperand) {
  const Case c =
      CaseOf(R"("a": {"shape": [2]})", R"({"op": "add", "inputs": ["a"], "output": "y"})");
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused);
}

TEST(Where, DoesNotLookAtWhatItLeavesOut) {
  const Case c = Where(Values("c", "2, 1", "0, 9", "uint8"), Values("a", "2", R"(1, "inf")"),
                       Values("b", "", "5"));
  EXPECT_THAT(ValuesOf(c), ElementsAre(5, 5, 1, std::numeric_limits<double>::infinity()));
  EXPECT_EQ(CheckOnModel(c, {"where-blends-by-mask"}).property, Property::kValues);
}

TEST(Where, AFractionOrNanSelectsIntegersToo) {
  EXPECT_THAT(ValuesOf(Where(Values("c", "3", R"(0.5, 0, "nan")"),
                             Values("a", "", "16777217", "int32"), Values("b", "", "-1", "int32"))),
              ElementsAre(16777217, -1, 16777217));
}

}  // namespace
}  // namespace tilefuzz
