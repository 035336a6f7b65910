// Whole runs on the model: that they test what they claim to, find faults, and shrink them well.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ops/plan/device_op.h"
#include "ops/spec/write_case.h"
#include "properties/testing/testing.h"
#include "sweeps/retry.h"
#include "sweeps/runner.h"
#include "sweeps/score/score.h"
#include "sweeps/search/crash_throttle.h"
#include "sweeps/state/summary.h"
#include "targets/model/model_target.h"
#include "triage/explain/trials.h"

namespace tilefuzz {
namespace {

using ::testing::IsEmpty;

RunState RunOnModel(const std::vector<std::string>& faults, int64_t cases, int jobs) {
  const Suite suite = {.target = {.faults = faults}};
  Runner runner(PlanRun({.budget = {cases}, .suites = {suite}}, Shard()).value(), jobs);
  EXPECT_TRUE(runner.Prepare().ok());
  EXPECT_TRUE(runner.Run().ok());
  return runner.state();
}

TEST(Gate, ARunWithNoFaultIsCleanAndReachesTheHardCases) {
  const RunState run = RunOnModel({}, 40'000, 2);
  const Tally state = run.Total();
  EXPECT_EQ(state.count(Outcome::kFail) + state.count(Outcome::kError), 0)
      << ToJsonDocument(SummaryOf(run, FindingsOf(run)));
  EXPECT_GE(state.count(Outcome::kPass), 0.8 * state.cases);
  EXPECT_GE(state.count(Outcome::kRefused), 0.05 * state.cases);

  const HardCases& hard = state.hard;
  EXPECT_GE(hard.unaligned, 0.40 * hard.passed_with_values);
  EXPECT_LE(hard.unaligned, 0.98 * hard.passed_with_values);
  EXPECT_GE(hard.sharded, 0.30 * hard.passed_with_values);
  EXPECT_GE(hard.multi_core, 0.25 * hard.passed_with_values);
  EXPECT_GE(hard.chains, 0.15 * hard.passed_with_values);
  EXPECT_THAT(state.coverage.Gaps(OpsOf(run)), IsEmpty());

  std::vector<std::string> listed;
  for (const DeviceFamily& family : DeviceFamilies()) {
    listed.insert(listed.end(), family.variants.begin(), family.variants.end());
  }
  std::vector<std::string> ran(state.variants.size());
  std::ranges::transform(state.variants, ran.begin(),
                         [](const auto& entry) { return entry.first; });
  EXPECT_THAT(ran, testing::UnorderedElementsAreArray(listed));
}

TEST(Runner, TheStateDoesNotDependOnTheJobsAndReadsBackWhole) {
  const auto results = [](int jobs) {
    RunState state = RunOnModel({"tilize-raises-rank", "mean-divides-by-padded"}, 1500, jobs);
    EXPECT_GE(FindingsOf(state).size(), 2);
    state.suites[0].tally.seconds = 0;
    std::string saved = ToJsonDocument(ToJson(state));
    EXPECT_EQ(ToJsonDocument(ToJson(ParseRunState(saved).value())), saved);
    return saved;
  };
  EXPECT_EQ(results(1), results(3));
}

TEST(Retry, TakesMorePassesTheRarerTheFailureWas) {
  EXPECT_EQ(PassesNeeded(Recurrence(), 3000), 7);
  EXPECT_THAT(PassesNeeded({6, 300}, 3000), testing::AllOf(testing::Gt(350), testing::Lt(500)));
  EXPECT_EQ(PassesNeeded({1, 300}, 3000), 3001);
}

TEST(Trials, TellCasesApartByTheirData) {
  const auto relu = [](std::string_view data) {
    return CaseOf(Cat(R"("x": {"shape": [2], "data": )", data, "}"),
                  R"({"op": "relu", "inputs": ["x"], "output": "y"})");
  };
  const Failure failure = {relu(R"({"kind": "uniform", "seed": 1})"),
                           {.outcome = Outcome::kFail, .property = Property::kValues}};
  const std::unique_ptr<Target> model = MakeModelTarget();
  const TriageContext context = {*model};
  Trials trials(failure, context, {}, 9);
  trials.Allow(9);
  trials.Run(failure.c);
  trials.Run(relu(R"({"kind": "values", "values": [1, 2]})"));
  EXPECT_TRUE(trials.WasRun(failure.c));
  EXPECT_FALSE(trials.WasRun(relu(R"({"kind": "uniform", "seed": 2})")));
  EXPECT_FALSE(trials.WasRun(relu(R"({"kind": "values", "values": [1, 3]})")));
}

TEST(CrashThrottle, AnOpThatKeepsHangingIsSkippedUntilTheOthersHaveHadTheirTime) {
  const auto call = [](const char* op) { return Case{.steps = {{.op = op}}}; };
  CrashThrottle throttle(/*ops=*/20);
  throttle.AddTime("exp", 10, /*crashed=*/true);
  EXPECT_FALSE(throttle.ShouldSkip(call("exp")));
  throttle.AddTime("exp", 10, /*crashed=*/true);
  throttle.AddTime("neg", 170, /*crashed=*/false);
  EXPECT_TRUE(throttle.ShouldSkip(call("exp")));
  EXPECT_FALSE(throttle.ShouldSkip(call("neg")));
  throttle.AddTime("neg", 20, /*crashed=*/false);
  EXPECT_FALSE(throttle.ShouldSkip(call("exp")));
}

using FoundingFault = testing::TestWithParam<std::string>;

TEST_P(FoundingFault, IsFoundAndShrunkWithNoHint) {
  const Generator generator = Generator::Make({}).value();
  const Trial trial = RunTrial(GetParam(), Approach::kTilefuzz, 1, {generator, 20'000});
  ASSERT_TRUE(trial.found);
  EXPECT_LE(trial.found->c.steps.size(), 2);
  if (trial.found->verdict.property != Property::kFits) {
    EXPECT_LE(LargestTensor(trial.found->c), 2048);
  }
}

INSTANTIATE_TEST_SUITE_P(Score, FoundingFault,
                         testing::Values("conv-rows-from-padding", "reduce-pads-from-logical",
                                         "surplus-shards-dropped", "tilize-raises-rank",
                                         "conv-pads-input-channels-only",
                                         "conv-channels-from-padding", "conv-never-slices",
                                         "conv-ignores-buffer-space"));

TEST(Score, TheSweepSeesAWrongShapeButNotAWrongScale) {
  const Generator generator = Generator::Make({}).value();
  EXPECT_TRUE(RunTrial("argmax-keeps-rank-4", Approach::kSweep, 1, {generator, 1000}).found);
  EXPECT_FALSE(RunTrial("variance-divides-by-n", Approach::kSweep, 1, {generator, 500}).found);
  EXPECT_TRUE(RunTrial("variance-divides-by-n", Approach::kUniform, 1, {generator, 500}).found);
}

TEST(Shrink, TakesAHandWrittenChainDownToOneSmallCall) {
  const Case c = CaseOf(R"("x": {"shape": [3, 2, 70, 100], "dtype": "float32",
                                 "memory": {"buffer": "l1", "strategy": "height", "grid": [[0, 0, 7, 2]], "shard_shape": [32, 128]}})",
                        R"({"op": "exp", "inputs": ["x"], "output": "e"},
                           {"op": "mean", "inputs": ["e"], "args": {"dim": [-1]}, "output": "m"},
                           {"op": "relu", "inputs": ["m"], "output": "y"})");
  const std::vector<std::string> faults = {"mean-divides-by-padded"};
  const Failure shrunk = Shrink({c, CheckOnModel(c, faults)},
                                {*MakeModelTarget(Faults::FromNames(faults).value())}, 1000);
  ASSERT_EQ(shrunk.c.steps.size(), 1);
  EXPECT_EQ(shrunk.c.steps[0].op, "mean");
  EXPECT_EQ(LargestTensor(shrunk.c), 1);
  EXPECT_EQ(shrunk.c.tensors[0].spec.memory, MemoryConfig());
  EXPECT_EQ(shrunk.c.tensors[0].spec.dtype, DType::kBfloat16);
}

}  // namespace
}  // namespace tilefuzz
