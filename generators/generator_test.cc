#include "generators/generator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/spec_json.h"
#include "generators/edit.h"
#include "generators/simpler.h"
#include "ops/read_case.h"

namespace tilefuzz {
namespace {

using ::testing::HasSubstr;

std::string Text(const Case& c) { return ToJsonLine(ToJson(c)); }

absl::StatusOr<Generator> Where(std::string_view text) {
  return Generator::Make({.where = Expression::Parse(text).value()});
}

TEST(Generator, ACaseDependsOnItsSeedAndIndexAlone) {
  const Generator generator = Generator::Make({}).value();
  const auto steps = [&](uint64_t seed, int64_t index) {
    return ToString(*generator.Generate(seed, index));
  };
  const std::string first = steps(7, 3);
  EXPECT_NE(steps(7, 4), first);
  EXPECT_NE(steps(8, 3), first);
  EXPECT_EQ(steps(7, 3), first);
}

TEST(Generator, CasesSurviveSavingAndKeepToTheirLimits) {
  const Generator generator = Generator::Make({.max_elements = 500}).value();
  int invalid = 0;
  for (int64_t index = 0; index < 2000; ++index) {
    const Case c = generator.Generate(1, index).value();
    ASSERT_EQ(Text(ParseCase(Text(c)).value()), Text(c));
    ASSERT_LE(c.steps.size(), 4);
    for (const Input& tensor : c.tensors) {
      ASSERT_TRUE(c.shapes_only || tensor.spec.shape.elements() <= 500) << Text(c);
    }
    const absl::Status validity = Validity(c, DefaultChip());
    ASSERT_TRUE(validity.ok() || absl::IsInvalidArgument(validity)) << validity << Text(c);
    invalid += validity.ok() ? 0 : 1;
  }
  EXPECT_NEAR(invalid, 200, 60);
}

TEST(Generator, WhereHoldsOfEveryLastStep) {
  for (const char* text :
       {"op in [sum, mean] && layout == tile && w % 32 == 17 && strategy == block",
        "w == 4999 && rank == 2 && dtype == uint8", "op == conv2d && args.groups > 1",
        "out.strategy == width || steps == 4"}) {
    const Generator generator = Where(text).value();
    for (int64_t index = 0; index < 30; ++index) {
      const Case c = generator.Generate(1, index).value();
      const std::vector<TracedStep> traced = Trace(c);
      ASSERT_TRUE(generator.settings().where->Holds({c, c.steps.size() - 1, traced.back()}))
          << text;
    }
  }
}

TEST(Generator, NamesTheClauseThatNothingMeets) {
  EXPECT_THAT(MessageOf(Where("op == relu && has(in1.w) && w > 0").status()),
              HasSubstr("`has(in1.w)`"));
}

TEST(Generator, AThirdOfTheCasesIsValidButOutsideTheDomain) {
  const Generator generator =
      Generator::Make(
          {.ops = {"relu"},
           .domain = Domain::Parse({{"relu", "dtype == bfloat16 && rank >= 2"}}).value()})
          .value();
  int outside = 0;
  for (int64_t index = 0; index < 1000; ++index) {
    const Case c = generator.Generate(1, index).value();
    const std::vector<TracedStep> traced = Trace(c);
    bool inside = true;
    for (size_t i = 0; i < traced.size(); ++i)
      inside &= generator.settings().domain.Contains({c, i, traced[i]});
    outside += !inside && Validity(c, DefaultChip()).ok() ? 1 : 0;
  }
  EXPECT_NEAR(outside, 333, 50);
}

// Whatever a pass proposes may end up in a file, and the shrink loop must end.
TEST(SimplerCases, AreSimplerAndCanBeSaved) {
  const Generator generator = Generator::Make({}).value();
  for (int64_t index = 0; index < 150; ++index) {
    const Case c = generator.Generate(2, index).value();
    for (const ShrinkPass& pass : ShrinkPasses()) {
      const std::vector<Case> simpler = SimplerCases(c, pass, DefaultChip());
      for (size_t i = 0; i < simpler.size(); i += 1 + simpler.size() / 5) {
        const absl::StatusOr<Case> saved = ParseCase(Text(simpler[i]));
        ASSERT_TRUE(saved.ok()) << pass.name << ": " << saved.status() << "\n" << Text(c);
        ASSERT_LT(ComplexityOf(*saved), ComplexityOf(c)) << pass.name << "\n" << Text(c);
      }
    }
  }
}

}  // namespace
}  // namespace tilefuzz
