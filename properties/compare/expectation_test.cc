#include "properties/compare/expectation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/tensor/precision_json.h"
#include "properties/compare/compare.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// How a target of that precision fares if the case's only step gives `value` everywhere.
Comparison Judge(const Case& c, const Precision& profile, double value) {
  const TracedStep step = Trace(c).front();
  const Precision precision = PrecisionOfStep(profile, {c, 0, step});
  const TensorSpec& output = step.inferred->output;
  std::vector<HostTensor> tensors;
  tensors.reserve(c.tensors.size());
  for (const Input& x : c.tensors)
    tensors.push_back(MakeTensor(x.spec.shape, x.spec.dtype, x.data));
  ReferenceInputs inputs = {step.call, {}, precision, output.shape};
  for (const HostTensor& tensor : tensors) inputs.values.emplace_back(tensor.values);
  const HostTensor actual = MakeTensor(output.shape, output.dtype, ConstantData(value));
  return Compare(ExpectedOutputs(*step.op, inputs).value()[0], actual,
                 ToleranceFor(step, output.dtype, precision));
}

Comparison JudgeZeros(const Case& c, const Precision& profile) { return Judge(c, profile, 0); }

std::string Constant(std::string_view name, const Dims& shape, std::string_view dtype,
                     double value) {
  return Cat(R"(")", name, R"(": {"shape": )", shape, R"(, "dtype": ")", dtype,
             R"(", "data": {"kind": "constant", "value": )", value, "}}");
}

bool TtnnMayGive(double value, const std::vector<std::string>& tensors, const std::string& step) {
  return Judge(CaseOf(Join(tensors), step), TtnnPrecision(), value).wrong.empty();
}

Comparison JudgeZerosBesideInf(std::string_view op, std::string_view args = "") {
  return JudgeZeros(
      CaseOf(R"("x": {"shape": [2, 2], "data": {"kind": "values", "values": [1, 2, 3, "inf"]}})",
             Cat(R"({"op": ")", op, R"(", "inputs": ["x"], "output": "y", "args": {)", args, "}}")),
      {.special_values = false});
}

TEST(ExpectedOutput, AnInfExcusesOnlyTheElementsThatDependOnIt) {
  const Comparison relu = JudgeZerosBesideInf("relu");
  EXPECT_THAT(relu.wrong, ElementsAre(0, 1, 2));
  EXPECT_THAT(relu.undetermined, ElementsAre(3));
  for (const char* op : {"sum", "min", "max"}) {
    const Comparison rows = JudgeZerosBesideInf(op, R"("dim": 1)");
    EXPECT_THAT(rows.wrong, ElementsAre(0)) << op;
    EXPECT_THAT(rows.undetermined, ElementsAre(1)) << op;
  }
  const Comparison softmax = JudgeZerosBesideInf("softmax", R"("dim": 0)");
  EXPECT_THAT(softmax.wrong, ElementsAre(0, 2));
  EXPECT_THAT(softmax.undetermined, ElementsAre(1, 3));
}

TEST(ExpectedOutput, ALongSumOfOneSignIsNotCountedAsJudged) {
  const auto product = [](int length) {
    const std::string data = R"("data": {"kind": "constant", "value": 1.5}})";
    return JudgeZeros(CaseOf(Cat(R"("a": {"shape": [1, )", length, "], ", data,
                                 R"(, "b": {"shape": [)", length, ", 1], ", data),
                             R"({"op": "matmul", "inputs": ["a", "b"], "output": "y"})"),
                      TtnnPrecision());
  };
  EXPECT_THAT(product(1024).wrong, ElementsAre(0));
  EXPECT_THAT(product(16384).wrong, IsEmpty());
  EXPECT_EQ(product(16384).unjudged(), 1);
}

TEST(ExpectedOutput, ZerosFailEachConvAndLinearOfResNet18OnTtnn) {
  struct Conv {
    int size, channels, filters, kernel, stride;
  };
  std::vector<Case> cases = {
      CaseOf(R"("x": {"shape": [1, 512]}, "w": {"shape": [512, 1000]}, "b": {"shape": [1000]})",
             R"({"op": "linear", "inputs": ["x", "w", "b"], "output": "y"})")};
  for (const auto& [size, channels, filters, kernel, stride] : {Conv{224, 3, 64, 7, 2},
                                                                {56, 64, 64, 3, 1},
                                                                {56, 64, 128, 3, 2},
                                                                {56, 64, 128, 1, 2},
                                                                {28, 128, 128, 3, 1},
                                                                {28, 128, 256, 3, 2},
                                                                {28, 128, 256, 1, 2},
                                                                {14, 256, 256, 3, 1},
                                                                {14, 256, 512, 3, 2},
                                                                {14, 256, 512, 1, 2},
                                                                {7, 512, 512, 3, 1}}) {
    cases.push_back(
        CaseOf(Cat(R"("x": {"shape": )", Dims{1, size, size, channels}, R"(}, "w": {"shape": )",
                   Dims{filters, channels, kernel, kernel}, "}"),
               Cat(R"({"op": "conv2d", "inputs": ["x", "w"], "output": "y", "args": )",
                   R"({"stride": )", stride, R"(, "padding": )", kernel / 2, "}}")));
  }
  for (const Case& c : cases) {
    const int64_t elements = Trace(c).front().inferred->output.shape.elements();
    EXPECT_GT(std::ssize(JudgeZeros(c, TtnnPrecision()).wrong), elements * 3 / 4)
        << c.tensors[1].spec.shape.dims().Product() << " weights";
  }
}

TEST(TtnnPrecision, Float32IsCutShortOnlyBesideAnotherDType) {
  const auto may_give = [](double value, std::string_view other) {
    return TtnnMayGive(value, {Constant("a", {1}, "float32", 4.126), Constant("b", {1}, other, 4)},
                       R"({"op": "subtract", "inputs": ["a", "b"], "output": "y"})");
  };
  EXPECT_TRUE(may_give(0.125, "bfloat16"));
  EXPECT_FALSE(may_give(0.11, "bfloat16"));
  EXPECT_FALSE(may_give(0.125, "float32"));
}

TEST(TtnnPrecision, ABlockFloatIsRoundedTwiceOnlyWithABias) {
  const auto may_give = [](double value, std::string_view inputs) {
    return TtnnMayGive(value,
                       {Constant("a", {1, 1}, "bfloat8_b", 100),
                        Constant("b", {1, 1}, "float32", 1), Constant("c", {1}, "bfloat16", 0.25)},
                       Cat(R"({"op": "linear", "inputs": )", inputs, R"(, "output": "y"})"));
  };
  EXPECT_TRUE(may_give(97, R"(["a", "b", "c"])"));
  EXPECT_FALSE(may_give(95, R"(["a", "b", "c"])"));
  EXPECT_FALSE(may_give(97, R"(["a", "b"])"));
}

TEST(TtnnPrecision, TheTermsOfAGroupedConvAreRoundedApart) {
  const auto may_give = [](double value, int groups) {
    return TtnnMayGive(value,
                       {Constant("x", {1, 3, 3, groups}, "bfloat16", 1.5),
                        Constant("w", {groups, 1, 3, 3}, "bfloat16", 1.5)},
                       Cat(R"({"op": "conv2d", "inputs": ["x", "w"], "output": "y", )",
                           R"("args": {"groups": )", groups, "}}"));
  };
  EXPECT_TRUE(may_give(20.75, 16));  // For 20.25.
  EXPECT_FALSE(may_give(21.5, 16));
  EXPECT_FALSE(may_give(20.75, 1));
}

TEST(TtnnPrecision, EachFactorOfAProductCutsBothOperands) {
  const auto may_give = [](double share) {
    return TtnnMayGive(share * std::pow(1.5, 16), {Constant("a", {16}, "float32", 1.5)},
                       R"({"op": "prod", "inputs": ["a"], "output": "y"})");
  };
  EXPECT_TRUE(may_give(0.977));  // The least that ttsim gave for 16 factors.
  EXPECT_FALSE(may_give(0.94));
}

TEST(TtnnPrecision, ABiasDoesNotCancelTheErrorOfANormsScale) {
  const auto may_give = [](double value) {
    return TtnnMayGive(value,
                       {Constant("a", {32}, "float32", 3), Constant("w", {32}, "float32", 1),
                        Constant("b", {32}, "float32", -0.875)},
                       R"({"op": "rms_norm", "inputs": ["a", "w", "b"], "output": "y"})");
  };
  EXPECT_TRUE(may_give(1.035 - 0.875));
  EXPECT_FALSE(may_give(1.07 - 0.875));
}

TEST(TtnnPrecision, OnlyATieMayBeRoundedEitherWay) {
  const auto may_give = [](double value, double input) {
    return TtnnMayGive(
        value, {Constant("a", {1}, "int32", input)},
        R"({"op": "typecast", "inputs": ["a"], "dtype": "bfloat16", "output": "y"})");
  };
  EXPECT_TRUE(may_give(256, 257));
  EXPECT_TRUE(may_give(258, 257));
  EXPECT_FALSE(may_give(258, 256));
  EXPECT_FALSE(may_give(516, 513));
}

TEST(PrecisionOfStep, TakesTheLastOverrideThatApplies) {
  const Precision profile = {.overrides = {{.ops = {"relu", "exp"}, .arithmetic = 1, .product = 1},
                                           {.ops = {"relu"}, .when = "w == 3", .arithmetic = 2},
                                           {.ops = {"relu"}, .when = "w == 4", .arithmetic = 3},
                                           {.ops = {"neg"}, .arithmetic = 4}}};
  ASSERT_TRUE(CheckOverrides(profile).ok());
  const Case c =
      CaseOf(R"("x": {"shape": [3]})", R"({"op": "relu", "inputs": ["x"], "output": "y"})");
  const Precision own = PrecisionOfStep(profile, {c, 0, Trace(c).front()});
  EXPECT_EQ(own.arithmetic, 2);
  EXPECT_EQ(own.product, 1);
  EXPECT_EQ(own.accumulation, profile.accumulation);
}

TEST(CheckOverrides, NamesWhatCannotBeRead) {
  EXPECT_TRUE(CheckOverrides(TtnnPrecision()).ok());
  EXPECT_THAT(MessageOf(CheckOverrides({.overrides = {{.ops = {"rellu"}}}})),
              HasSubstr("overrides[0].ops"));
  EXPECT_THAT(MessageOf(CheckOverrides({.overrides = {{.ops = {"relu"}, .when = "w =="}}})),
              HasSubstr("overrides[0].when"));
}

}  // namespace
}  // namespace tilefuzz
