// matmul and linear on the device model, against values and shapes worked out by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "ops/matmul/test_tensors.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

Case Matmul(std::string_view a, std::string_view b) {
  return CaseOf(Cat(R"("a": )", a, R"(, "b": )", b),
                R"({"op": "matmul", "inputs": ["a", "b"], "output": "y"})");
}

Case Linear(std::string_view a, std::string_view b, std::string_view bias) {
  return CaseOf(Cat(R"("a": )", a, R"(, "b": )", b, R"(, "c": )", bias),
                R"({"op": "linear", "inputs": ["a", "b", "c"], "output": "y"})");
}

TEST(Matmul, MultipliesMatrices) {
  const Case c =
      Matmul(Values("[2, 3]", "[1, 2, 3, 4, 5, 6]"), Values("[3, 2]", "[1, 0, 0, 1, 2, -1]"));
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(7, -1, 16, -1));
}

TEST(Matmul, AVectorLosesItsDim) {
  const std::string vector = Values("[2]", "[1, 10]");
  const std::string batch = Values("[2, 2, 2]", "[1, 2, 3, 4, 5, 6, 7, 8]");
  EXPECT_THAT(OutputOnModel(Matmul(vector, batch)).values, ElementsAre(31, 42, 75, 86));
  EXPECT_THAT(OutputOnModel(Matmul(batch, vector)).values, ElementsAre(21, 43, 65, 87));
  EXPECT_EQ(OutputOnModel(Matmul(batch, vector)).shape, (Shape{2, 2}));
  EXPECT_EQ(OutputOnModel(Matmul(vector, vector)).shape, Shape());
}

TEST(Matmul, BatchesBroadcastBothWays) {
  const HostTensor y =
      OutputOnModel(Matmul(Values("[2, 1, 1, 1]", "[1, 2]"), Values("[3, 1, 1]", "[1, 10, 100]")));
  EXPECT_EQ(y.shape, (Shape{2, 3, 1, 1}));
  EXPECT_THAT(y.values, ElementsAre(1, 10, 100, 2, 20, 200));
}

TEST(Matmul, ShortBlocksAndPaddingAddNothing) {
  EXPECT_THAT(OutputOnModel(Matmul(Ones("[70, 135]"), Ones("[135, 200]"))).values, Each(135));
}

TEST(Matmul, AnEmptyInnerDimGivesZeros) {
  EXPECT_THAT(OutputOnModel(Matmul(Ones("[2, 0]"), Ones("[0, 1]"))).values, ElementsAre(0, 0));
}

TEST(Matmul, AnInfinityStaysInItsRow) {
  EXPECT_THAT(OutputOnModel(Matmul(Values("[2, 1]", R"(["inf", 3])"), Ones("[1, 1]"))).values,
              ElementsAre(std::numeric_limits<double>::infinity(), 3));
}

// In float32 each 1 is lost, from the sum and from its bound alike.
TEST(Matmul, WholeNumbersPastFloat32NeedNotSumExactly) {
  constexpr std::string_view kTerms =
      R"({"shape": [3], "dtype": "float32", "data": {"kind": "values", "values": [16777216, 1, 1]}})";
  EXPECT_THAT(OutputOnModel(Matmul(kTerms, Ones("[3]"))).values, ElementsAre(16777216));
}

TEST(Matmul, RefusesWhatTorchRefuses) {
  EXPECT_EQ(CheckOnModel(Matmul(Ones("[2, 3]"), Ones("[4, 2]"))).outcome, Outcome::kRefused);
  EXPECT_EQ(CheckOnModel(Matmul(Ones("[]"), Ones("[1]"))).outcome, Outcome::kRefused);
  EXPECT_EQ(CheckOnModel(Matmul(Ones("[2, 1, 1]"), Ones("[3, 1, 1]"))).outcome, Outcome::kRefused);
}

TEST(Linear, TheBiasMayHaveRowsAndRaiseTheRank) {
  const HostTensor y = OutputOnModel(
      Linear(Values("[1, 1]", "[2]"), Values("[1, 2]", "[1, 3]"), Values("[1, 2, 1]", "[10, 20]")));
  EXPECT_EQ(y.shape, (Shape{1, 2, 2}));
  EXPECT_THAT(y.values, ElementsAre(12, 16, 22, 26));
}

TEST(Linear, TheBiasMeetsTheProductAfterAVectorHasLostItsDim) {
  const Case c =
      Linear(Values("[2, 1]", "[1, 2]"), Values("[1]", "[3]"), Values("[2]", "[10, 20]"));
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(13, 26));
}

TEST(Linear, RefusesABiasThatDoesNotBroadcast) {
  EXPECT_EQ(CheckOnModel(Linear(Ones("[2, 3]"), Ones("[3, 4]"), Ones("[32]"))).outcome,
            Outcome::kRefused);
}

}  // namespace
}  // namespace tilefuzz
