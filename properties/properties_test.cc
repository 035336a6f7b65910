#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "properties/check.h"
#include "properties/compare/compare.h"
#include "properties/compare/mismatch.h"
#include "properties/stable_words.h"
#include "properties/testing/testing.h"
#include "properties/testing/wrapped_model.h"
#include "targets/model/model_target.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Comparison CompareExactly(const HostValues& wanted, const HostValues& actual,
                          const Tolerance& tolerance) {
  Expected expected(0);
  expected.CopyOf(wanted);
  return Compare(expected, {{std::ssize(actual)}, actual}, tolerance);
}

TEST(Compare, TakesTheNearestBfloat16AndNoOther) {
  const double x = 1 + 0x1p-9;
  EXPECT_THAT(CompareExactly({x, x, x}, {1, x, 1 + 0x1p-7}, {}).wrong, ElementsAre(2));
  EXPECT_THAT(CompareExactly({x, x}, {1 + 0x1p-7, 1 + 0x1p-6}, {.steps = 1}).wrong, ElementsAre(1));
}

TEST(Compare, TellsNanInfinityAndZeroApart) {
  EXPECT_THAT(CompareExactly({NAN, NAN, INFINITY, 0, 0}, {NAN, 0, -INFINITY, NAN, -0.0}, {}).wrong,
              ElementsAre(1, 2, 3));
}

TEST(Compare, LetsABlockMoveOneStepOnlyIfItCannotBeStored) {
  const Tolerance tolerance = {.dtype = DType::kBfloat4B};
  EXPECT_THAT(CompareExactly({4, 1}, {4, 2}, tolerance).wrong, ElementsAre(1));
  EXPECT_THAT(CompareExactly({4, 1.5}, {4, 2}, tolerance).wrong, IsEmpty());
  EXPECT_THAT(CompareExactly({4, 1.5}, {4, 3}, tolerance).wrong, ElementsAre(1));
  EXPECT_THAT(CompareExactly({NAN, 1}, {INFINITY, 0}, tolerance).undetermined, ElementsAre(1));
  EXPECT_THAT(CompareExactly({INFINITY, 1}, {0, 0}, tolerance).wrong, ElementsAre(0));
}

TEST(Compare, DoesNotJudgeAFloatOutsideAnIntegersRange) {
  const Comparison comparison =
      CompareExactly({255.5, 256, 2.5}, {255, 7, 3}, {.dtype = DType::kUint8});
  EXPECT_THAT(comparison.undetermined, ElementsAre(1));
  EXPECT_THAT(comparison.wrong, ElementsAre(2));
}

TEST(Compare, DoesNotCountAnIntervalThatHoldsHalfTheValueAsJudged) {
  const Tolerance loose = {.slack = {.absolute = 0.6}};
  const Comparison comparison = CompareExactly({1, 2, 0, 1}, {1, 2, 0, 2}, loose);
  EXPECT_THAT(comparison.wrong, ElementsAre(3));
  EXPECT_EQ(comparison.unjudged(), 2);
  EXPECT_EQ(CompareExactly({1, 2, 0}, {1, 2, 0}, {.slack = {.relative = 0.1}}).unjudged(), 0);
}

TEST(DescribeMismatch, GivesTheErrorThatTheOpIsAllowed) {
  Expected expected(0);
  expected.CopyOf(HostValues{4});
  const std::vector<int64_t> wrong = {0};
  const HostTensor actual = {{1}, {6}};
  EXPECT_THAT(DescribeMismatch(wrong, expected, actual, {{1}}), HasSubstr("expected 4, got 6"));
  EXPECT_THAT(DescribeMismatch(wrong, expected, actual, {{1}}, {.relative = 0.25, .absolute = 0.5}),
              HasSubstr("expected 4 +- 1.5, got 6"));
}

TEST(Signature, KeepsWordsAndDropsNumbers) {
  EXPECT_EQ(StableWords("shape [1, 49[64]] of bfloat8_b at 0x7f3a, -2.5"), "shape of bfloat8_b at");
}

TEST(Signature, DropsWhatVariesFromCallToCall) {
  for (const char* varying :
       {"7f3a9c01d2e4", "deadbeefcafe", "123e4567-e89b-12d3-a456-426614174000",
        "/tmp/tmpab_x9k/k.cpp", "tmpq8zr1w0c"}) {
    EXPECT_EQ(StableWords(Cat("kernel ", varying, " failed")), "kernel failed") << varying;
  }
  EXPECT_EQ(StableWords("buffer_17 in /home/a/src/reader.cpp"), "buffer in reader cpp");
}

TEST(Signature, KeepsDigitsThatSayWhatIsMeant) {
  constexpr std::string_view kWords = "conv2d of bfloat16 and uint8 in L1 as in0";
  EXPECT_EQ(StableWords(kWords), kWords);
}

// The model, with one thing wrong.
class Tampered : public WrappedModel {
 public:
  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    cached = options.program_cache;
    called = false;
    return WrappedModel::BeginCase(options);
  }
  Answer<Handle> Upload(const Input& tensor, const PackedTensor& values) override {
    padding = tensor.padding;
    Input held = tensor;
    if (ignores_shards) held.spec.memory = {};
    return WrappedModel::Upload(held, values);
  }
  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    called = true;
    if (refuses_preallocated && step.preallocated) return Problem{Problem::Kind::kRefused, "why"};
    return problem ? *problem : WrappedModel::Call(step, inputs);
  }
  Description Describe(Handle tensor) override {
    Description description = WrappedModel::Describe(tensor);
    if (called) describe(description);
    return description;
  }
  Answer<PackedTensor> Download(Handle tensor) override {
    Answer<PackedTensor> values = WrappedModel::Download(tensor);
    if (!spoils(static_cast<int>(tensor))) return values;
    HostTensor spoiled = values->unpacked();
    spoiled.values[0] *= 1 + 0x1p-12;
    return PackedTensor(spoiled);
  }

  std::optional<Problem> problem;
  std::function<void(Description&)> describe = [](Description&) {};
  std::function<bool(int handle)> spoils = [](int) { return false; };
  bool ignores_shards = false;
  bool refuses_preallocated = false;
  bool called = false;
  bool cached = false;
  double padding = 0;
};

class Properties : public testing::Test {
 protected:
  std::optional<Property> Broken() { return Check(case_, target_, options_).property; }
  Outcome OutcomeOf() { return Check(case_, target_, options_).outcome; }
  void Raise(Problem::Kind kind) { target_.problem = Problem{kind, "no"}; }

  // Handles 0, 1 and 2.
  Case case_ = CaseOf(R"("x": {"shape": [2, 3], "data": {"kind": "constant", "value": 1}})",
                      R"({"op": "relu", "inputs": ["x"], "output": "y"},
                         {"op": "relu", "inputs": ["y"], "output": "z"})");
  Tampered target_;
  CheckOptions options_;
};

TEST_F(Properties, AllThatApplyAreChecked) {
  const Verdict verdict = Check(case_, target_);
  EXPECT_EQ(verdict.outcome, Outcome::kPass);
  EXPECT_THAT(verdict.checked.Names(),
              ElementsAre("terminates", "fits", "accepts_valid", "round_trip", "shape", "spec",
                          "memory_safe", "values", "padding_independent", "cache_independent"));
}

TEST_F(Properties, EachProblemBreaksItsOwn) {
  using enum Problem::Kind;
  for (const auto& [kind, property] : {std::pair(kCrash, Property::kNoCrash),
                                       {kHang, Property::kTerminates},
                                       {kOutOfL1, Property::kFits},
                                       {kOutOfDram, Property::kFits},
                                       {kRefused, Property::kAcceptsValid},
                                       {kNotATensor, Property::kShape},
                                       {kMemoryViolation, Property::kMemorySafe}}) {
    Raise(kind);
    EXPECT_EQ(Broken(), property);
  }
  Raise(kUnsupported);
  EXPECT_EQ(OutcomeOf(), Outcome::kError);
}

TEST_F(Properties, TheDomainExcusesOnlyARefusal) {
  options_.domain = Domain::Parse({{"relu", "w % 32 == 0"}}).value();
  Raise(Problem::Kind::kRefused);
  EXPECT_EQ(OutcomeOf(), Outcome::kRefused);
  case_.expect.outcome = Outcome::kPass;
  EXPECT_NE(MissedExpectation(case_, Check(case_, target_, options_)), std::nullopt);
  Raise(Problem::Kind::kInternalError);
  EXPECT_EQ(Broken(), Property::kAcceptsValid);
  for (const Problem::Kind kind : {Problem::Kind::kOutOfL1, Problem::Kind::kOutOfDram}) {
    Raise(kind);
    EXPECT_EQ(Broken(), Property::kFits);
  }
}

TEST_F(Properties, FitsLetsALargeCallRunOutOfDram) {
  Raise(Problem::Kind::kOutOfDram);
  case_.shapes_only = true;
  case_.tensors[0].spec.shape = {32768, 32768};
  EXPECT_EQ(OutcomeOf(), Outcome::kOutOfMemory);
  // Few elements, but 4 GiB once each row has its own tile.
  case_.tensors[0].spec = {{1 << 20, 1, 1}, DType::kBfloat16, Layout::kRowMajor};
  EXPECT_EQ(OutcomeOf(), Outcome::kOutOfMemory);
}

TEST(Fits, CountsThePaddingAroundAnImage) {
  const Case c = CaseOf(R"("x": {"shape": [1, 1, 1]}, "w": {"shape": [1, 1, 2]})",
                        R"({"op": "conv1d", "inputs": ["x", "w"], "output": "y", "args":
                            {"dilation": 1000000, "padding": 500000, "shard_layout": "height"}})");
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kOutOfMemory);
}

TEST_F(Properties, FitsCountsOnlyTheCoresThatHoldShards) {
  Raise(Problem::Kind::kOutOfL1);
  target_.claims.fits_free_l1 = false;
  case_.shapes_only = true;
  TensorSpec& x = case_.tensors[0].spec;
  x.shape = {2048, 32};
  x.memory = {.buffer = Buffer::kL1, .strategy = Strategy::kHeight};
  x.memory.grid.push_back({0, 0, 7, 7});
  x.memory.shard_shape = {32, 32};
  EXPECT_EQ(Broken(), Property::kFits);
  x.memory.shard_shape = {1024, 32};
  EXPECT_EQ(OutcomeOf(), Outcome::kOutOfMemory);
}

TEST_F(Properties, FitsHoldsTheModelToAQuarterOfABank) {
  Raise(Problem::Kind::kOutOfL1);
  case_.shapes_only = true;
  case_.tensors[0].spec.memory.buffer = Buffer::kL1;
  EXPECT_EQ(Broken(), Property::kFits);
  case_.tensors[0].spec.shape = {4096, 4096};
  EXPECT_EQ(OutcomeOf(), Outcome::kOutOfMemory);
}

TEST_F(Properties, AnOptionDoesNotExcuseARefusalThatTheCallGetsAnyway) {
  options_.domain = Domain::Parse({{"add", "rank == 2"}}, /*is_ttnn=*/true).value();
  target_.claims.takes_preallocated_outputs = true;
  case_ =
      CaseOf(R"("x": {"shape": [2, 3]})", R"({"op": "add", "inputs": ["x", "x"], "output": "y"})");
  case_.steps[0].preallocated = 0;
  target_.refuses_preallocated = true;
  EXPECT_EQ(OutcomeOf(), Outcome::kRefused);
  Raise(Problem::Kind::kRefused);  // With another message.
  EXPECT_EQ(OutcomeOf(), Outcome::kRefused);
  target_.refuses_preallocated = false;
  EXPECT_EQ(Broken(), Property::kAcceptsValid);
}

TEST_F(Properties, ShapeComesBeforeSpec) {
  target_.describe = [](Description& output) { output.placement->padded_shape = {2, 3}; };
  EXPECT_EQ(Broken(), Property::kSpec);
  target_.describe = [](Description& output) { *output.shape = {1, 2, 3}; };
  EXPECT_EQ(Broken(), Property::kShape);
}

TEST_F(Properties, SpecSeesARequestThatWasIgnored) {
  case_.steps[0].memory = {.buffer = Buffer::kL1};
  target_.describe = [](Description& output) { output.placement->memory = {}; };
  EXPECT_EQ(Broken(), Property::kSpec);
}

TEST_F(Properties, NdShardsMayComeBackAsTheHeightShardsThatTheyEqual) {
  const auto broken_by_planes_of = [&](int rows) {
    case_ = CaseOf(Cat(R"("x": {"shape": [2, )", rows, ", 32]}"),
                   R"({"op": "to_memory_config", "inputs": ["x"], "output": "y",
                       "memory": {"buffer": "l1", "strategy": "nd", "grid": [[0, 0, 7, 0]],
                                  "shard_shape": [1, 64, 32]}})");
    return Broken();
  };
  target_.describe = [](Description& output) {
    output.placement->memory.strategy = Strategy::kHeight;
    output.placement->memory.shard_shape = {64, 32};
  };
  EXPECT_EQ(broken_by_planes_of(128), std::nullopt);
  EXPECT_EQ(broken_by_planes_of(96), Property::kSpec);  // A height shard would span two planes.
}

TEST_F(Properties, RowsMayBePaddedToAWiderHeightShard) {
  const auto in_shards = [](std::string_view layout, std::string_view shard) {
    return CaseOf(Cat(R"("x": {"shape": [2, 3], "layout": ")", layout,
                      R"(", "memory": {"buffer": "l1", "strategy": "height",
                                       "grid": [[0, 0, 0, 0]], "shard_shape": )",
                      shard, "}}"),
                  R"({"op": "relu", "inputs": ["x"], "output": "y"})");
  };
  EXPECT_EQ(Check(in_shards("row_major", "[2, 4]"), target_).outcome, Outcome::kRefused);
  target_.ignores_shards = true;
  EXPECT_EQ(Check(in_shards("row_major", "[2, 4]"), target_).outcome, Outcome::kPass);
  for (const Case& c : {in_shards("row_major", "[2, 2]"), in_shards("row_major", "[1, 4]"),
                        in_shards("tile", "[32, 64]")}) {
    EXPECT_EQ(Check(c, target_).property, Property::kRefusesInvalid);
  }
}

TEST_F(Properties, BlameGoesToWhereTheValuesWentWrong) {
  target_.spoils = [](int handle) { return handle == 0; };
  EXPECT_EQ(Broken(), Property::kRoundTrip);
  target_.spoils = [&](int handle) { return handle == 0 && target_.called; };
  EXPECT_EQ(Broken(), Property::kMemorySafe);
  target_.spoils = [](int handle) { return handle == 2; };
  const Verdict verdict = Check(case_, target_);
  EXPECT_EQ(verdict.property, Property::kValues);
  EXPECT_EQ(verdict.step, 1);
  EXPECT_THAT(verdict.detail,
              HasSubstr("at [0, 0], in tile row 0 column 0: expected 1, got 1.000244"));
}

TEST_F(Properties, ASecondRunShowsWhatTheResultDependsOn) {
  target_.spoils = [&](int) { return target_.padding != 0; };
  EXPECT_EQ(Broken(), Property::kPaddingIndependent);
  target_.spoils = [&](int) { return !target_.cached; };
  EXPECT_EQ(Broken(), Property::kCacheIndependent);
}

TEST_F(Properties, OneThatIsNotWantedCannotBreak) {
  target_.spoils = [](int handle) { return handle == 2; };
  options_.properties.Remove(Property::kValues);
  EXPECT_EQ(OutcomeOf(), Outcome::kPass);
}

TEST(RefusesInvalid, SaysThatDataWasLost) {
  const Case c = CaseOf(R"("x": {"shape": [33, 2], "memory": {"buffer": "l1", "strategy": "height",
                                 "grid": [[0, 0, 0, 0]], "shard_shape": [32, 32]}})",
                        R"({"op": "relu", "inputs": ["x"], "output": "y"})");
  EXPECT_EQ(CheckOnModel(c).outcome, Outcome::kRefused);
  const Verdict verdict = CheckOnModel(c, {"surplus-shards-dropped"});
  EXPECT_EQ(verdict.property, Property::kRefusesInvalid);
  EXPECT_THAT(verdict.FullMessage(), HasSubstr("data was lost: 2 of 66 elements"));
}

TEST(Limits, ACaseTooLargeForValuesIsSentToShapesOnly) {
  const Case c = CaseOf(R"("x": {"shape": [65536, 65536]})",
                        R"({"op": "relu", "inputs": ["x"], "output": "y"})");
  EXPECT_THAT(MessageOf(CheckLimits(c, false)), HasSubstr("--shapes-only"));
  EXPECT_TRUE(CheckLimits(c, true).ok());
}

TEST(WrongMap, JoinsWrongElementsIntoBoxes) {
  const std::vector<int64_t> wrong = {3, 4, 8, 9, 10, 13, 14};
  const WrongMap map = MapWrongElements("y", {{3, 5}}, wrong);
  EXPECT_EQ(map.grain, 1);
  EXPECT_EQ(map.boxes, (std::vector<WrongMap::Box>{{0, 3, 3, 2}, {2, 0, 1, 1}}));
}

TEST(WrongMap, GrowsCoarserToStayBoundedAndLosesNoElement) {
  std::vector<int64_t> wrong;
  for (int64_t position = 0; position < 30'000; position += 37) wrong.push_back(position);
  const WrongMap map = MapWrongElements("y", {{999, 101}}, wrong);
  EXPECT_GT(map.grain, 1);
  EXPECT_LE(map.boxes.size(), WrongMap::kMostBoxes);
  const auto is_marked = [&](int64_t position) {
    return std::ranges::any_of(map.boxes,
                               [row = position / 101, column = position % 101](const auto& box) {
                                 return row >= box.row && row < box.row + box.rows &&
                                        column >= box.column && column < box.column + box.columns;
                               });
  };
  EXPECT_TRUE(std::ranges::all_of(wrong, is_marked));
  EXPECT_FALSE(is_marked(60'000));
}

}  // namespace
}  // namespace tilefuzz
