// conv2d and conv1d on the device model: values worked out by hand, and the ways of fitting into
// L1.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ops/matmul/test_tensors.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Not;

std::string Random(std::string_view shape) { return Cat(R"({"shape": )", shape, "}"); }

Case Conv(std::string_view op, std::string_view x, std::string_view weight,
          std::string_view args = "", std::string_view bias = "") {
  return CaseOf(Cat(R"("x": )", x, R"(, "w": )", weight, bias.empty() ? "" : R"(, "b": )", bias),
                Cat(R"({"op": ")", op, R"(", "inputs": ["x", "w")", bias.empty() ? "" : R"(, "b")",
                    R"(], "args": {)", args, R"(}, "output": "y"})"));
}

Case ShapesOnly(Case c) {
  c.shapes_only = true;
  return c;
}

// One oversized shard takes its room in every bank, and leaves the conv 65 KiB.
Case InCrowdedL1(Case c) {
  const Case crowd = CaseOf(R"("crowd": {"shape": [1]})",
                            R"({"op": "to_memory_config", "inputs": ["crowd"], "output": "held",
                                "memory": {"buffer": "l1", "strategy": "height",
                                           "grid": [[0, 0, 0, 0]], "shard_shape": [20736, 32]}})");
  c.tensors.push_back(crowd.tensors[0]);
  c.steps.insert(c.steps.begin(), crowd.steps[0]);
  return c;
}

std::vector<std::string> ProgramsOfPassing(const Case& c) {
  const Verdict verdict = CheckOnModel(c);
  EXPECT_EQ(verdict.outcome, Outcome::kPass) << verdict.FullMessage();
  return verdict.activity.programs;
}

TEST(Conv2d, EveryShardLayoutSlidesTheWindow) {
  for (const std::string_view layout : {"height", "width", "block"}) {
    const Case c = Conv("conv2d", Values("[1, 2, 3, 1]", "[1, 2, 3, 4, 5, 6]"),
                        Values("[1, 1, 2, 2]", "[1, 2, 3, 4]"),
                        Cat(R"("shard_layout": ")", layout, '"'), Values("[1]", "[100]"));
    EXPECT_THAT(OutputOnModel(c).values, ElementsAre(137, 147));
    EXPECT_THAT(ProgramsOfPassing(c), Contains(Cat("conv.", layout)));
  }
}

TEST(Conv2d, PadsWithZeros) {
  const Case c = Conv("conv2d", Ones("[1, 3, 3, 1]"), Ones("[1, 1, 3, 3]"), R"("padding": [1, 1])");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(4, 6, 4, 6, 9, 6, 4, 6, 4));
}

TEST(Conv2d, OneByOneIsAMatmulWithTheLogicalShape) {
  const Case c = Conv("conv2d", Random("[1, 7, 7, 3]"), Random("[5, 3, 1, 1]"));
  EXPECT_EQ(OutputOnModel(c).shape, (Shape{1, 1, 49, 5}));
  EXPECT_THAT(ProgramsOfPassing(c), Not(Contains("conv.halo")));
}

TEST(Conv1d, StridesAndDilates) {
  const Case c = Conv("conv1d", Values("[1, 7, 1]", "[1, 2, 3, 4, 5, 6, 7]"),
                      Values("[1, 1, 2]", "[1, 10]"), R"("stride": 2, "dilation": 3)");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(41, 63));
}

TEST(Conv1d, GroupsSeeOnlyTheirOwnChannels) {
  const Case c = Conv("conv1d", Values("[1, 1, 4]", "[1, 2, 3, 4]"),
                      Values("[2, 2, 1]", "[1, 10, 1, 10]"), R"("groups": 2)");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(21, 43));
}

TEST(Conv1d, WindowsOfAFlatInputStayInTheirImage) {
  const Case c = Conv("conv1d", Values("[1, 1, 4, 1]", "[1, 2, 3, 4]"), Ones("[1, 1, 2]"),
                      R"("input_size": [2, 2])");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(3, 7));
}

TEST(Conv1d, RefusesWhatDoesNotFitTogether) {
  const std::string x = Ones("[1, 4, 2]");
  for (const Case& c : {Conv("conv1d", x, Ones("[1, 3, 1]")), Conv("conv1d", x, Ones("[1, 2, 5]")),
                        Conv("conv1d", x, Ones("[3, 1, 1]"), R"("groups": 2)"),
                        Conv("conv1d", x, Ones("[1, 2, 1]"), R"("stride": 0)"),
                        Conv("conv1d", x, Ones("[1, 2, 1]"), R"("input_size": [1, 5])"),
                        Conv("conv1d", x, Ones("[1, 2, 1]"), "", Ones("[2]"))}) {
    EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused) << ToString(c);
  }
}

TEST(ConvInL1, SlicesGiveTheSameValuesAsTheWhole) {
  const Case halo = Conv("conv2d", Random("[3, 91, 70, 4]"), Random("[200, 4, 3, 3]"),
                         R"("padding": [1, 1], "stride": [1, 2])", Random("[200]"));
  const Case matmul = Conv("conv1d", Random("[2, 15000, 3]"), Random("[5, 3, 1]"));
  for (Case c : {halo, matmul}) {
    EXPECT_EQ(OutputOnModel(InCrowdedL1(c)).values, OutputOnModel(c).values);
    EXPECT_THAT(ProgramsOfPassing(InCrowdedL1(c)), Contains("conv.slice"));
    c.steps[0].args.Set("shard_layout", std::string("height"));
    EXPECT_EQ(CheckOnModel(InCrowdedL1(c)).outcome, Outcome::kOutOfMemory) << "the whole would fit";
  }
}

TEST(ConvInL1, StreamsWhenNoHaloFits) {
  const Case c = Conv("conv1d", Values("[1, 2, 1]", "[1, 2]"), Values("[1, 1, 3]", "[5, 7, 9]"),
                      R"("dilation": 2000000000, "padding": 2000000000)");
  EXPECT_THAT(OutputOnModel(c).values, ElementsAre(7, 14));
  EXPECT_THAT(ProgramsOfPassing(c), Contains("conv.streamed"));
}

TEST(ConvInL1, OnlyAForcedLayoutRunsOutOfMemory) {
  const auto point_net = [](std::string_view args) {
    return ShapesOnly(Conv("conv1d", Random("[32, 2500, 128]"), Random("[1024, 128, 1]"), args));
  };
  EXPECT_EQ(CheckOnModel(point_net("")).outcome, Outcome::kPass);
  EXPECT_EQ(CheckOnModel(point_net(R"("shard_layout": "height")")).outcome, Outcome::kOutOfMemory);
}

TEST(ConvInL1, AWideDepthwiseConvNeedsNoDenseWeights) {
  const Case c = Conv("conv2d", Random("[1, 3, 3, 1000000]"), Random("[1000000, 1, 3, 3]"),
                      R"("groups": 1000000)");
  EXPECT_EQ(CheckOnModel(ShapesOnly(c)).outcome, Outcome::kPass);
}

}  // namespace
}  // namespace tilefuzz
