// Values worked out by hand for the pools and upsample. The reference must agree with each too.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "core/text.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

// By default element i of the input is i.
Case Pool(std::string_view op, std::string_view shape, std::string_view args,
          std::string_view data = R"("kind": "index")") {
  return CaseOf(
      Cat(R"("x": {"dtype": "float32", "shape": [)", shape, R"(], "data": {)", data, "}}"),
      Cat(R"({"op": ")", op, R"(", "inputs": ["x"], "output": "y", "args": {)", args, "}}"));
}

TEST(MaxPool, StrideDefaultsToTheKernel) {
  const HostTensor y = OutputOnModel(Pool("max_pool2d", "1, 4, 4, 1", R"("kernel": 2)"));
  EXPECT_EQ(y.shape, (Shape{1, 1, 4, 1}));
  EXPECT_THAT(y.values, ElementsAre(5, 7, 13, 15));
}

TEST(MaxPool, TakesAFlatInput) {
  const Case c = Pool("max_pool2d", "1, 1, 8, 2", R"("kernel": [2, 1], "input_size": [2, 2, 2])");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(4, 5, 6, 7, 12, 13, 14, 15));
}

TEST(MaxPool, PaddingNeverWinsAndNanAlwaysDoes) {
  const Case c = Pool("max_pool2d", "1, 1, 3, 1", R"("kernel": [1, 2], "padding": [0, 1])",
                      R"("kind": "values", "values": [-3, "nan", 4])");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(-3, IsNan()));
}

TEST(MaxPool, DilationSkipsPixels) {
  const Case c = Pool("max_pool2d", "1, 1, 4, 1", R"("kernel": [1, 2], "stride": 1, "dilation": 2)",
                      R"("kind": "values", "values": [1, 9, 2, 3])");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(2, 9));
}

TEST(MaxPool, ADilatedWindowCanMissTheImage) {
  const Case c = Pool("max_pool2d", "1, 1, 1, 1", R"("kernel": 2, "padding": 1, "dilation": 2)");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(-std::numeric_limits<double>::infinity()));
}

TEST(MaxPool, CeilModeAddsNoWindowThatStartsInThePadding) {
  const auto pooled = [](std::string_view padding) {
    const std::string args = Cat(R"("kernel": [1, 2], "ceil_mode": true, "padding": )", padding);
    return OutputOnModel(Pool("max_pool2d", "1, 1, 5, 1", args)).values;
  };
  EXPECT_THAT(pooled("0"), ElementsAre(1, 3, 4));
  EXPECT_THAT(pooled("[0, 1]"), ElementsAre(0, 2, 4));
}

TEST(MaxPool, AHugeKernelCostsOnlyThePixelsUnderIt) {
  const Case c = Pool("max_pool2d", "1, 2, 2, 1", R"("kernel": 2000000001, "padding": 1000000000)");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(3));
}

TEST(AvgPool, CountsPaddingButNotWhatCeilModeAdds) {
  const Case c = Pool("avg_pool2d", "1, 1, 4, 1",
                      R"("kernel": [1, 3], "stride": 2, "padding": [0, 1], "ceil_mode": true)",
                      R"("kind": "constant", "value": 6)");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(4, 6, 3));
}

TEST(AvgPool, SumsAllOfALargeWindowOverManyChannels) {
  const HostTensor y = OutputOnModel(Pool("avg_pool2d", "1, 5, 5, 1030", R"("kernel": 5)"));
  EXPECT_EQ(y.values.front(), 12 * 1030);
  EXPECT_EQ(y.values.back(), 12 * 1030 + 1029);
}

TEST(GlobalAvgPool, KeepsImagesAndChannelsApart) {
  const HostTensor y = OutputOnModel(Pool("global_avg_pool2d", "2, 2, 2, 2", ""));
  EXPECT_EQ(y.shape, (Shape{2, 1, 1, 2}));
  EXPECT_THAT(y.values, ElementsAre(3, 4, 11, 12));
}

TEST(Upsample, RepeatsPixels) {
  const HostTensor y = OutputOnModel(Pool("upsample", "2, 1, 2, 1", R"("scale": [2, 3])"));
  EXPECT_EQ(y.shape, (Shape{2, 2, 6, 1}));
  EXPECT_THAT(y.values,
              ElementsAre(0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 2, 2, 2, 3, 3, 3));
}

TEST(Pools, RefuseInvalidCalls) {
  for (const Case& c : {Pool("max_pool2d", "1, 2, 2, 1", R"("kernel": 3)"),
                        Pool("max_pool2d", "1, 2, 2, 1", R"("kernel": 1, "stride": 0)"),
                        Pool("avg_pool2d", "1, 1, 6, 1", R"("kernel": 1, "input_size": [1, 2, 2])"),
                        Pool("avg_pool2d", "4, 4", R"("kernel": 2)"),
                        Pool("upsample", "1, 2, 2, 1", R"("scale": 0)")}) {
    EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused);
  }
}

}  // namespace
}  // namespace tilefuzz
