#include "triage/budgets.h"

#include <gtest/gtest.h>

#include "properties/check.h"
#include "properties/testing/testing.h"
#include "targets/model/model_target.h"

namespace tilefuzz {
namespace {

TEST(Budgets, FollowFromTheCostOfACaseAndOfTheFailure) {
  const Verdict hang = {.property = Property::kTerminates};
  const TargetInfo worker = {.seconds_per_case = 0.05, .isolated = true};
  EXPECT_EQ(BudgetsFor({}).shrink, 4000);
  EXPECT_EQ(BudgetsFor({}, hang).shrink, 4000);
  EXPECT_EQ(BudgetsFor(worker).shrink, 600);
  EXPECT_EQ(BudgetsFor(worker, hang).shrink, 12);
  EXPECT_EQ(BudgetsFor({.seconds_per_case = 1}).shrink, 30);
  EXPECT_EQ(BudgetsFor({}).explain, 2000);
  EXPECT_EQ(BudgetsFor(worker).explain, 400);
  EXPECT_EQ(BudgetsFor({.seconds_per_case = 3}).explain, 400);
  EXPECT_EQ(BudgetsFor(worker, hang).explain, 200);
  EXPECT_TRUE(BudgetsFor({.seconds_per_case = 0.001, .isolated = true}).is_ample);
  EXPECT_FALSE(BudgetsFor(worker).is_ample);
}

TEST(Budgets, TheDeviceModelAsAWorkerNamesNoProgram) {
  const Case c =
      CaseOf(R"("x": {"shape": [2]})", R"({"op": "exp", "inputs": ["x"], "output": "y"})");
  const std::unique_ptr<Target> worker = MakeModelTarget({}, 1.0);
  EXPECT_FALSE(CheckOnModel(c).activity.programs.empty());
  EXPECT_TRUE(Check(c, *worker).activity.programs.empty());
  EXPECT_EQ(BudgetsFor(worker->info()).shrink, 30);
}

}  // namespace
}  // namespace tilefuzz
