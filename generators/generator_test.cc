#include "generators/generator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "generators/edits/case_checks.h"
#include "generators/shrink/simpler.h"
#include "generators/steering/case_stream.h"
#include "generators/steering/pair_reach.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

using ::testing::HasSubstr;

std::string Text(const Case& c) { return ToJsonLine(ToJson(c)); }

absl::StatusOr<Generator> Where(std::string_view text) {
  return Generator::Make({.where = ParseCondition(text).value()});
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

TEST(Generator, PutsShardsBeyondBothSidesOfTheChip) {
  const Generator generator =
      Generator::Make({.ops = {"relu"}, .mix = CaseMix{.invalid_percent = 100}}).value();
  bool beyond_columns = false;
  bool beyond_rows = false;
  for (int64_t index = 0; index < 500; ++index) {
    const MemoryConfig memory = generator.Generate(1, index).value().tensors[0].spec.memory;
    if (!memory.sharded() || memory.on_host()) continue;
    const CoreRange all = DefaultChip().BankGrid(memory.buffer);
    beyond_columns |= memory.grid.back().x1 > all.x1;
    beyond_rows |= memory.grid.back().y1 > all.y1;
  }
  EXPECT_TRUE(beyond_columns);
  EXPECT_TRUE(beyond_rows);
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
      ASSERT_TRUE(Holds(*generator.settings().where, {c, c.steps.size() - 1, traced.back()}))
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

TEST(Generator, WhereLeavesTheDomainNoFurtherThanItMust) {
  const std::string limits =
      "dtype == bfloat16 && (layout == tile && rank >= 2 || rank > 7 && w > 9 && h > 9)";
  const Generator generator = Generator::Make({.ops = {"relu"},
                                               .where = ParseCondition("rank == 1").value(),
                                               .domain = Domain::Parse({{"relu", limits}}).value()})
                                  .value();
  for (int64_t index = 0; index < 50; ++index) {
    const TensorSpec spec = generator.Generate(1, index).value().tensors[0].spec;
    EXPECT_EQ(spec.dtype, DType::kBfloat16);
    EXPECT_EQ(spec.layout, Layout::kTile);
  }
}

TEST(Traits, EachIsNamedByAConditionThatHoldsOfItsCalls) {
  std::vector<Expression> conditions;
  for (const std::string& name : TraitNames()) conditions.push_back(ParseCondition(name).value());
  const Generator generator = Generator::Make({}).value();
  for (int64_t index = 0; index < 1000; ++index) {
    const Case c = generator.Generate(1, index).value();
    const std::vector<TracedStep> traced = Trace(c);
    const StepView step = {c, traced.size() - 1, traced.back()};
    for (const Trait trait : TraitsOf(step)) {
      ASSERT_TRUE(Holds(conditions[trait], step)) << TraitNames()[trait] << "\n" << Text(c);
    }
  }
}

TEST(CaseStream, GivesTheSameCasesToAnyThreadInAnyOrder) {
  constexpr int kCases = 600;
  constexpr int kThreads = 4;
  const Generator generator = Generator::Make({}).value();
  const CaseStream shared(generator, 3, /*steers=*/true);
  std::vector<std::string> texts(kCases);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int first = 0; first < kThreads; ++first) {
    threads.emplace_back([&, first] {
      for (int i = first; i < kCases; i += kThreads) {
        const int index = first % 2 == 0 ? i : kCases - i;
        texts[index] = Text(shared.At(index).value());
      }
    });
  }
  threads.clear();
  const CaseStream alone(generator, 3, /*steers=*/true);
  std::set<std::string> distinct;
  for (int index = 0; index < kCases; ++index) {
    const Case c = alone.At(index).value();
    ASSERT_EQ(c.name, CaseName(3, index));
    ASSERT_EQ(Text(c), texts[index]);
    distinct.insert(ToString(c));
  }
  EXPECT_EQ(distinct.size(), kCases);
  EXPECT_EQ(Text(*alone.At(kSteeredCases)), Text(*generator.Generate(3, kSteeredCases)));
}

TEST(CaseStream, KeepsTheGeneratorsMixOfCases) {
  const Generator generator = Generator::Make({}).value();
  const CaseStream stream(generator, 1, /*steers=*/true);
  const auto kind = [](const Case& c) {
    return std::tuple(c.steps.size(), c.shapes_only, Validity(c, DefaultChip()).ok());
  };
  for (int64_t index = 0; index < 500; ++index) {
    ASSERT_EQ(kind(*stream.At(index)), kind(*generator.Generate(1, index)));
  }
}

// Also fails if reachable_pairs.json is far out of date; docs/adding-an-op.md says how to renew it.
TEST(CaseStream, ReachesMostPairsInAThirdOfTheCases) {
  const Generator generator = Generator::Make({}).value();
  const int64_t steered = CasesToReach(CaseStream(generator, 1, /*steers=*/true), 95, 20'000);
  EXPECT_LT(steered, 20'000);
  EXPECT_EQ(CasesToReach(CaseStream(generator, 1, /*steers=*/false), 95, 3 * steered), 3 * steered);
}

// Whatever a pass proposes may end up in a file, and the shrink loop must end.
TEST(SimplerCases, AreSimplerAndCanBeSaved) {
  const Generator generator = Generator::Make({}).value();
  for (int64_t index = 0; index < 150; ++index) {
    const Case c = generator.Generate(2, index).value();
    SimplerCases neighbours(c, DefaultChip());
    for (int i = 0; const std::optional<Case> simpler = neighbours.Next(); ++i) {
      if (i % 17 != 0) continue;
      const absl::StatusOr<Case> saved = ParseCase(Text(*simpler));
      ASSERT_TRUE(saved.ok()) << saved.status() << "\n" << Text(*simpler);
      ASSERT_LT(ComplexityOf(*saved), ComplexityOf(c)) << Text(*simpler) << Text(c);
    }
  }
}

}  // namespace
}  // namespace tilefuzz
