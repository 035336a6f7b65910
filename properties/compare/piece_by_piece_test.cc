#include "properties/compare/piece_by_piece.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "generators/generator.h"
#include "properties/check.h"
#include "properties/testing/testing.h"
#include "targets/model/model_target.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::optional<Comparison> InPieces(const StepValues& step, const HostTensor& actual) {
  std::vector<PackedTensor> tensors;
  tensors.reserve(step.inputs.values.size());
  std::vector<const PackedTensor*> inputs;
  for (const std::span<const double> values : step.inputs.values) {
    tensors.emplace_back(HostTensor{{}, {values.begin(), values.end()}});
    inputs.push_back(values.empty() ? nullptr : &tensors.back());
  }
  return ComparePieceByPiece(step.step.traced, inputs, step.inputs.precision, actual,
                             step.tolerance);
}

TEST(PieceByPiece, JudgesRightAndWrongOutputsOfEveryElementwiseOpAsAWholeComparisonDoes) {
  const std::unique_ptr<Target> model = MakeModelTarget();
  for (const OpSpec& op : BuiltInOps()) {
    if (!op.is_elementwise) continue;
    const Generator generator =
        Generator::Make({.ops = {std::string(op.name)},
                         .where = ParseCondition("elements > 1100 && elements < 5000").value()})
            .value();
    int caught = 0;
    const auto compare = [&](const StepValues& step) {
      HostTensor spoiled = step.actual;
      for (size_t i = 1; i < spoiled.values.size(); i += 97) spoiled.values[i] -= 77;
      for (const HostTensor& actual : {step.actual, spoiled}) {
        const std::optional<Comparison> pieces = InPieces(step, actual);
        if (!pieces) return;
        const Comparison whole = Compare(step.expected, actual, step.tolerance);
        EXPECT_EQ(pieces->wrong, whole.wrong) << op.name;
        EXPECT_EQ(pieces->undetermined, whole.undetermined) << op.name;
        EXPECT_EQ(pieces->vague, whole.vague) << op.name;
        caught += pieces->wrong.empty() ? 0 : 1;
      }
    };
    for (int index = 0; index < 30; ++index)
      Check(generator.Generate(1, index).value(), *model, {.observe_values = compare});
    EXPECT_GT(caught, 0) << op.name;
  }
}

TEST(PieceByPiece, LeavesBroadcastsAndOtherOpsToTheWholeComparison) {
  const std::unique_ptr<Target> model = MakeModelTarget();
  const auto applies = [&](std::string_view op, std::string_view second_shape) {
    std::optional<bool> result;
    Check(CaseOf(Cat(R"("a": {"shape": [3, 3]}, "b": {"shape": )", second_shape, "}"),
                 Cat(R"({"op": ")", op, R"(", "inputs": ["a", "b"], "output": "y"})")),
          *model, {.observe_values = [&](const StepValues& step) {
            result = InPieces(step, step.actual).has_value();
          }});
    return result.value();
  };
  EXPECT_TRUE(applies("add", "[3, 3]"));
  EXPECT_FALSE(applies("add", "[3, 1]"));
  EXPECT_FALSE(applies("matmul", "[3, 3]"));
}

TEST(Differences, AreThoseOfTheValuesHoweverTheyAreHeld) {
  HostTensor a = MakeTensor({3000}, DType::kBfloat16, {.kind = DataKind::kSpecial}), b = a;
  a.values[7] = 0.0;
  b.values[7] = -0.0;
  const auto packed = [](const HostTensor& x) { return Packed(x, DType::kBfloat16); };
  EXPECT_THAT(Differences(packed(a), packed(a)), IsEmpty());
  EXPECT_THAT(Differences(packed(a), packed(b)), IsEmpty());
  b.values[2999] = 64;
  EXPECT_THAT(Differences(packed(a), packed(b)), ElementsAre(2999));
  EXPECT_THAT(Differences(packed(a), b), ElementsAre(2999));
  EXPECT_THAT(Differences(packed(a), Packed(b, DType::kFloat32)), ElementsAre(2999));
}

}  // namespace
}  // namespace tilefuzz
