// The reductions against values worked out by hand. The reference must agree with each of them too.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsNan;

Case Reduce(std::string_view op, std::string_view x, std::string_view args = "") {
  return CaseOf(
      Cat(R"("x": {"padding": "nan", )", x, "}"),
      Cat(R"({"op": ")", op, R"(", "inputs": ["x"], "args": {)", args, R"(}, "output": "y"})"));
}

HostValues Values(std::string_view op, std::string_view x, std::string_view args = "") {
  return OutputOnModel(Reduce(op, x, args)).values;
}

// 0, 1, 2, ... in row-major order.
std::string Counting(std::string_view shape) {
  return Cat(R"("dtype": "float32", "data": {"kind": "index"}, "shape": )", shape);
}

std::string Holding(std::string_view shape, std::string_view values) {
  return Cat(R"("shape": )", shape, R"(, "data": {"kind": "values", "values": )", values, "}");
}

TEST(Reduction, SumsAnySetOfDims) {
  const std::string x = Counting("[2, 2, 3]");
  EXPECT_THAT(Values("sum", x, R"("dim": -1)"), ElementsAre(3, 12, 21, 30));
  EXPECT_THAT(Values("sum", x, R"("dim": 1)"), ElementsAre(3, 5, 7, 15, 17, 19));
  EXPECT_THAT(Values("sum", x, R"("dim": 0)"), ElementsAre(6, 8, 10, 12, 14, 16));
  EXPECT_THAT(Values("sum", x, R"("dim": [2, 0])"), ElementsAre(24, 42));
  EXPECT_THAT(Values("sum", x, R"("dim": [])"), ElementsAre(66));
}

TEST(Reduction, KeepsOrDropsTheReducedDims) {
  const auto shape = [](std::string_view x, std::string_view args) {
    return OutputOnModel(Reduce("mean", Counting(x), args)).shape;
  };
  EXPECT_EQ(shape("[2, 41, 5]", R"("dim": [0, 2], "keepdim": true)"), (Shape{1, 41, 1}));
  EXPECT_EQ(shape("[2, 41, 5]", R"("dim": [0, 2])"), Shape{41});
  EXPECT_EQ(shape("[2, 41, 5]", ""), Shape());
  EXPECT_EQ(shape("[]", R"("dim": -1, "keepdim": true)"), Shape());
}

TEST(Reduction, MeanDividesByTheLogicalSize) {
  EXPECT_THAT(Values("mean", Counting("[2, 33]"), R"("dim": 1)"), ElementsAre(16, 49));
}

// In bfloat16 the first row's sum, 257, would become 256, and the total 0.
TEST(Reduction, RoundsOnlyOnce) {
  EXPECT_THAT(Values("sum", Holding("[2, 2]", "[256, 1, -256, 0]")), ElementsAre(1));
}

TEST(Reduction, IntegerSumsWrap) {
  EXPECT_THAT(
      OutputOnModel(CaseOf(Cat(R"("x": {"dtype": "uint8", )", Holding("[2]", "[200, 100]"), "}"),
                           R"({"op": "sum", "inputs": ["x"], "output": "y"})"))
          .values,
      ElementsAre(44));
}

TEST(Reduction, ExtremesIgnorePaddingAndKeepNan) {
  const std::string x = Holding("[2, 2]", R"([-3, -2, "nan", 1])");
  EXPECT_THAT(Values("max", x, R"("dim": 1)"), ElementsAre(-2, IsNan()));
  EXPECT_THAT(Values("min", x, R"("dim": 0)"), ElementsAre(IsNan(), -2));
}

TEST(Reduction, Product) {
  EXPECT_THAT(Values("prod", Holding("[2, 2]", "[2, -3, 0.5, 4]"), R"("dim": 1)"),
              ElementsAre(-6, 2));
}

TEST(Reduction, VarianceDividesByOneLess) {
  const std::string x = Holding("[3, 1]", "[1, 3, 5]");
  EXPECT_THAT(Values("var", x), ElementsAre(4));
  EXPECT_THAT(Values("std", x), ElementsAre(2));
  EXPECT_THAT(Values("var", x, R"("dim": 1)"), Each(IsNan()));
}

TEST(Reduction, ArgMaxCountsLogicalElements) {
  const std::string x = Counting("[2, 33, 34]");
  EXPECT_THAT(Values("argmax", x), ElementsAre(2 * 33 * 34 - 1));
  EXPECT_THAT(Values("argmax", x, R"("dim": 0)"), Each(1));
  EXPECT_THAT(Values("argmax", x, R"("dim": 1)"), Each(32));
  EXPECT_THAT(Values("argmax", x, R"("dim": 2)"), Each(33));
  EXPECT_THAT(Values("argmax", Holding("[3]", R"([1, "nan", 2])")), ElementsAre(1));
}

TEST(Reduction, EmptyLinesAreAsInTorch) {
  const std::string x = Counting("[2, 0]");
  EXPECT_THAT(Values("sum", x, R"("dim": 1)"), ElementsAre(0, 0));
  EXPECT_THAT(Values("prod", x, R"("dim": 1)"), ElementsAre(1, 1));
  EXPECT_THAT(Values("mean", x), ElementsAre(IsNan()));
  EXPECT_EQ(OutputOnModel(Reduce("max", x, R"("dim": 0)")).shape, Shape{0});
  EXPECT_EQ(CheckOnModel(Reduce("max", x, R"("dim": 1)")).outcome, Outcome::kRefused);
  EXPECT_EQ(CheckOnModel(Reduce("argmax", x)).outcome, Outcome::kRefused);
}

TEST(Reduction, DefaultDataIsJudgedInLongLinesToo) {
  for (const char* op : {"sum", "mean", "prod", "var", "std"}) {
    for (const int64_t width : {2, 128, 700, 16384}) {
      for (const char* dtype : {"bfloat16", "float32", "bfloat8_b", "bfloat4_b"}) {
        const std::string x = Cat(R"("shape": [2, )", width, R"(], "dtype": ")", dtype, "\"");
        const Verdict verdict = CheckOnModel(Reduce(op, x, R"("dim": 1)"));
        // The two results share a block, in which the smaller may be hardly more than a step.
        const int judged = IsBlockFloat(*FromName<DType>(dtype)) ? 1 : 2;
        EXPECT_GE(verdict.judged_elements - verdict.undetermined_elements, judged)
            << op << " " << x;
      }
    }
  }
}

TEST(Reduction, RefusesRepeatedAndMissingDims) {
  for (const char* args : {R"("dim": [1, -1])", R"("dim": 2)", R"("dim": -3)"}) {
    EXPECT_EQ(CheckOnModel(Reduce("sum", Counting("[2, 3]"), args)).outcome, Outcome::kRefused);
  }
}

TEST(Reduction, PaddingFromTheLogicalShapeNeedsAnUnalignedKeptDim) {
  const auto check = [](std::string_view shape) {
    return CheckOnModel(Reduce("mean", Counting(shape), R"("dim": -1, "keepdim": true)"),
                        {"reduce-pads-from-logical"});
  };
  EXPECT_EQ(check("[1, 41, 41]").property, Property::kAcceptsValid);
  EXPECT_EQ(check("[1, 64, 41]").outcome, Outcome::kPass);
}

TEST(Reduction, AMeanOverThePaddedWidthShowsInBfloat16) {
  const Case c = Reduce("mean", R"("shape": [1, 197])", R"("dim": -1)");
  EXPECT_EQ(CheckOnModel(c, {"mean-divides-by-padded"}).property, Property::kValues);
}

}  // namespace
}  // namespace tilefuzz
