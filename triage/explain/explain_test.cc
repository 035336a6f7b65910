#include "triage/explain/explain.h"

#include <gtest/gtest.h>

#include "properties/testing/testing.h"
#include "properties/testing/wrapped_model.h"
#include "targets/model/model_target.h"
#include "triage/explain/fresh_cases.h"
#include "triage/explain/learner.h"

namespace tilefuzz {
namespace {

Case ReluOf(std::string_view tensor) {
  return CaseOf(Cat(R"("x": {)", tensor, "}"), R"({"op": "relu", "inputs": ["x"], "output": "y"})");
}

// The device model as a slow target whose shapes-only cases are cheap.
class WithMockDevice : public WrappedModel {
 public:
  explicit WithMockDevice(const std::string& fault)
      : WrappedModel(MakeModelTarget(Faults::FromNames({&fault, 1}).value(), 1.0)) {
    claims.has_mock_device = true;
  }

  int cases_with_values() const { return cases_with_values_; }

  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    cases_with_values_ += options.shapes_only ? 0 : 1;
    return WrappedModel::BeginCase(options);
  }

 private:
  int cases_with_values_ = 0;
};

Explanation ExplainOn(Target& target, const Case& c) {
  return Explain({c, Check(c, target)}, {target}, {.budget = 400});
}

TEST(Explain, UsesTheMockDeviceForABugThatShowsThere) {
  WithMockDevice target("tilize-raises-rank");
  const Explanation found = ExplainOn(target, ReluOf(R"("shape": [1])"));
  EXPECT_TRUE(found.on_mock_device);
  EXPECT_EQ(found.condition, "op == relu && layout == tile && rank == 1");
  EXPECT_LT(target.cases_with_values(), 20);
  EXPECT_GT(target.cases_with_values(), 1);  // The workaround ran with values.
}

TEST(Explain, StaysOnTheDeviceForWrongValues) {
  WithMockDevice target("mean-divides-by-padded");
  const Explanation found = ExplainOn(
      target, CaseOf(R"("x": {"shape": [2, 2], "data": {"kind": "constant", "value": 1}})",
                     R"({"op": "mean", "inputs": ["x"], "args": {"dim": 1}, "output": "y"})"));
  EXPECT_FALSE(found.on_mock_device);
  EXPECT_GT(target.cases_with_values(), 200);
  EXPECT_LE(found.experiments, 400);
}

TEST(ShowsRuleHolds, TakesMoreCasesForEachThatPassed) {
  EXPECT_FALSE(ShowsRuleHolds(0, 0));
  EXPECT_FALSE(ShowsRuleHolds(kFewestFreshCases - 1, kFewestFreshCases - 1));
  EXPECT_TRUE(ShowsRuleHolds(kFewestFreshCases, kFewestFreshCases));
  EXPECT_FALSE(ShowsRuleHolds(50, 49));
  EXPECT_TRUE(ShowsRuleHolds(60, 59));
  EXPECT_FALSE(ShowsRuleHolds(1000, 905));
  EXPECT_TRUE(ShowsRuleHolds(1000, 930));
}

// Wide calls fail in tiles. Narrow row-major ones end as given, and wide ones are refused.
std::string RuleWhereNarrowRowsEnd(RowOutcome narrow_rows) {
  Table table(TermsFor(*FindOp("relu"), /*has_data=*/false));
  for (int w = 64; w > 0; --w) {
    for (const bool tiled : {true, false}) {
      const Case c =
          ReluOf(Cat(R"("shape": [)", w, R"(], "layout": ")", tiled ? "tile" : "row_major", "\""));
      const RowOutcome wide = tiled ? RowOutcome::kFailed : RowOutcome::kRefused;
      const RowOutcome narrow = tiled ? RowOutcome::kPassed : narrow_rows;
      table.Add({c, 0, Trace(c)[0]}, w > 48 ? wide : narrow, /*is_drawn=*/true);
    }
  }
  return TextOf(FitRule(table, {{}}, 2), "relu", table.terms());
}

TEST(FitRule, TakesNoClauseThatOnlySaysWhichCallsAreAccepted) {
  EXPECT_EQ(RuleWhereNarrowRowsEnd(RowOutcome::kPassed), "op == relu && layout == tile && w > 48");
  EXPECT_EQ(RuleWhereNarrowRowsEnd(RowOutcome::kRefused).find("layout"), std::string::npos);
}

}  // namespace
}  // namespace tilefuzz
