// The property gate: seeded RapidCheck properties for every op, on the model. A counterexample is
// shrunk, and printed as JSON that `tilefuzz replay` takes. RC_PARAMS sets the seed and the count.
#include <gtest/gtest.h>
// RapidCheck's header needs GoogleTest's before it.
#include <rapidcheck/gtest.h>

#include "ops/spec/call.h"
#include "properties/testing/shrink_tree.h"
#include "properties/testing/testing.h"
#include "targets/model/model_target.h"

namespace tilefuzz {
namespace {

void AssertAllPropertiesHold(const Generator& generator) {
  const Verdict verdict = CheckOnModel(*CaseGen(generator));
  RC_LOG() << verdict.FullMessage();
  RC_ASSERT(!verdict.failed());
  RC_ASSERT(verdict.outcome != Outcome::kError);
}

Generator OnChip(const std::string& name) {
  return Generator::Make({.chip = LoadChip(name).value(), .chip_reference = name}).value();
}

RC_GTEST_PROP(Gate, AllOpsOnWormholeN150, ()) { AssertAllPropertiesHold(OnChip("wormhole_n150")); }
RC_GTEST_PROP(Gate, AllOpsOnWormholeN300, ()) { AssertAllPropertiesHold(OnChip("wormhole_n300")); }
RC_GTEST_PROP(Gate, AllOpsOnBlackhole, ()) { AssertAllPropertiesHold(OnChip("blackhole_p150")); }

class EveryOp : public testing::TestWithParam<std::string> {
 protected:
  Generator generator_ = Generator::Make({.ops = {GetParam()}}).value();
};

// What RC_GTEST_PROP expands to. The macro has no form with a parameter, and this way a new op
// needs no line here.
TEST_P(EveryOp, HoldsAllProperties) {
  rc::detail::checkGTest([this] { AssertAllPropertiesHold(generator_); });
}

// An interval that takes in everything would pass the test above.
TEST_P(EveryOp, LeavesUnderOnePercentUndeterminedOnOrdinaryData) {
  struct Elements {
    int64_t all = 0;
    int64_t unjudged = 0;
  } plain, in_blocks;
  for (int64_t index = 0; index < 300; ++index) {
    Case c = generator_.Generate(1, index).value();
    const TracedStep step = Trace(c)[0];
    // Most floats have no counterpart in an unsigned dtype.
    if (c.steps.size() > 1 || (step.call.dtype && IsInteger(*step.call.dtype))) continue;
    for (size_t i = 0; i < step.call.inputs.size(); ++i) {
      if (step.call.Has(i))
        c.FindTensor(c.steps[0].inputs[i])->data = DefaultData(*step.op, step.call, i);
    }
    const Verdict verdict = CheckOnModel(c);
    const bool has_blocks = step.inferred.ok() && IsBlockFloat(step.inferred->output.dtype);
    Elements& elements = has_blocks ? in_blocks : plain;
    elements.all += verdict.judged_elements;
    elements.unjudged += verdict.undetermined_elements;
  }
  EXPECT_LT(100 * plain.unjudged, plain.all);
  // A block's small elements are within a step of zero, however they were computed. With
  // exp and softmax those are about half.
  EXPECT_LE(3 * in_blocks.unjudged, 2 * in_blocks.all);
}

INSTANTIATE_TEST_SUITE_P(Gate, EveryOp, testing::ValuesIn(MakeModelTarget({})->info().ops),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace tilefuzz
