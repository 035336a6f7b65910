#include "generators/edits/edit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "core/tensor/placement_rules.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/one_change.h"
#include "generators/generator.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

Case Matmul() {
  return CaseOf(R"("a": {"shape": [64, 40], "dtype": "bfloat8_b", "memory": {"buffer": "l1",
                         "strategy": "height", "grid": [[0, 0, 1, 0]], "shard_shape": [32, 64]}},
                   "b": {"shape": [40, 8]})",
                R"({"op": "matmul", "inputs": ["a", "b"], "output": "y"})");
}

Edit SetSize(int axis, int64_t size) { return {SetField{{Part::kShape, 0, nullptr, axis}, size}}; }

TEST(Apply, FitsTheOtherInputsAndTheShards) {
  const Case c = Apply(Matmul(), SetSize(1, 70) + SetSize(0, 128));
  EXPECT_EQ(c.tensors[1].spec.shape, Shape({70, 8}));
  EXPECT_EQ(c.tensors[0].spec.memory.shard_shape, Dims({64, 96}));
  EXPECT_TRUE(Validity(c, DefaultChip()).ok());
}

TEST(Apply, RepairsOnlyWhatItIsAskedTo) {
  const Case c = Apply(Matmul(), SetSize(1, 70) + SetSize(0, 128), {Shards::kKeep, Calls::kLeave});
  EXPECT_EQ(c.tensors[1].spec.shape, Shape({40, 8}));
  EXPECT_EQ(c.tensors[0].spec.memory.shard_shape, Dims({32, 96}));
  // An invalid call stays invalid, unless a repair is demanded.
  EXPECT_FALSE(Trace(Apply(c, SetSize(0, 64))).back().inferred.ok());
  EXPECT_TRUE(Trace(Apply(c, SetSize(0, 64), {.calls = Calls::kRepair})).back().inferred.ok());
}

TEST(Apply, KeepsBlockFloatsInTilesUnlessTheEditSetsBoth) {
  const SetField rows = {{Part::kLayout}, Layout::kRowMajor};
  const SetField block_float = {{Part::kDType}, DType::kBfloat8B};
  const Case in_rows = Apply(Matmul(), {rows});
  EXPECT_EQ(in_rows.tensors[0].spec.dtype, DType::kBfloat16);
  EXPECT_EQ(Apply(in_rows, {block_float}).tensors[0].spec.layout, Layout::kTile);
  EXPECT_FALSE(CheckFormat(Apply(Matmul(), {block_float, rows}).tensors[0].spec).ok());
}

TEST(Apply, ChangesNothingPastALimit) {
  EXPECT_EQ(ToString(Apply(Matmul(), SetSize(0, kMaxDim) + SetSize(1, kMaxDim))),
            ToString(Matmul()));
}

TEST(Apply, JoinsTheStepsAroundOneThatIsDropped) {
  const Case c = CaseOf(R"("x": {"shape": [2]}, "z": {"shape": [2]})",
                        R"({"op": "add", "inputs": ["x", "z"], "output": "s"},
                           {"op": "exp", "inputs": ["s"], "output": "y"})");
  const Case dropped = Apply(c, {DropStep{0}});
  EXPECT_EQ(ToString(dropped.steps.at(0)), "y = exp(x)");
  EXPECT_EQ(dropped.tensors.size(), 1);
  EXPECT_EQ(ToString(Apply(c, {AddTensor{{"s", {{3}}}}, DropStep{0}}).steps.at(0)), "y = exp(s)");
}

TEST(Describe, NamesFieldsAsExpressionsDo) {
  const Case c = Matmul();
  EXPECT_EQ(Describe(c, SetSize(1, 64)), "w 64 in place of 40");
  EXPECT_EQ(Describe(c, SetAll(c, Part::kDType, DType::kFloat32)),
            "dtype float32 in place of bfloat8_b, and in1.dtype float32 in place of bfloat16");
  for (const NumberField& number : NumberFieldsOf(c)) {
    const std::string condition = Cat(NameOf(c, number.field), " == ", number.value);
    EXPECT_TRUE(HoldsAtEnd(ParseCondition(condition).value(), c)) << condition;
  }
}

TEST(OneChange, GivesCasesThatCanBeSavedAndNeverAnImpossibleFormat) {
  const Generator generator = Generator::Make({.mix = CaseMix{.invalid_percent = 0}}).value();
  for (int64_t index = 0; index < 200; ++index) {
    const Case c = generator.Generate(3, index).value();
    Draw draw(3, index, 0);
    for (const Edit& edit : OtherFormats(c) + OtherCalls(c) +
                                std::vector<Edit>{DrawOneChange(draw, c, DefaultChip(), 300)}) {
      const Case changed = Apply(c, edit);
      const std::string text = ToJsonLine(ToJson(changed));
      ASSERT_TRUE(ParseCase(text).ok()) << text;
      for (const Input& x : changed.tensors)
        ASSERT_TRUE(x.spec.tiled() || !IsBlockFloat(x.spec.dtype)) << text;
    }
  }
}

}  // namespace
}  // namespace tilefuzz
