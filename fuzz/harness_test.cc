#include "fuzz/harness.h"

#include <gtest/gtest.h>

#include "core/legible.h"
#include "fuzz/mutate.h"

namespace tilefuzz::fuzz {
namespace {

class Parser : public testing::TestWithParam<Harness> {
 protected:
  static bool Loads(const std::string& input) {
    bool loads = false;
    EXPECT_NO_THROW(loads = GetParam().fuzz(input)) << Legible(input);
    return loads;
  }
};

TEST_P(Parser, KeepsItsInvariantsOnSeedsAndTheirMutants) {
  constexpr int kMutants = 200;
  const Seeds seeds = GetParam().seeds();
  for (const std::string& seed : seeds) EXPECT_TRUE(Loads(seed)) << Legible(seed);

  int loaded = 0;
  for (int i = 0; i < kMutants && !HasFailure(); ++i) {
    Draw draw(1, i, 0);
    const auto any_seed = [&] { return seeds.at(draw.Between(0, std::ssize(seeds) - 1)); };
    std::string input = any_seed();
    for (int64_t n = draw.Between(1, 2); n > 0; --n) input = Mutate(input, any_seed(), draw);
    loaded += Loads(input) ? 1 : 0;
  }
  EXPECT_GT(loaded, kMutants / 30);
  EXPECT_LT(loaded, kMutants);
}

// fuzz/regressions/<harness>-<what was wrong> is an input that once broke an invariant.
TEST(Regressions, StayFixed) {
  for (const auto& file : std::filesystem::directory_iterator("fuzz/regressions")) {
    const std::string name = file.path().filename();
    const auto harness =
        std::ranges::find(AllHarnesses(), name.substr(0, name.find('-')), &Harness::name);
    ASSERT_NE(harness, AllHarnesses().end()) << name;
    EXPECT_NO_THROW(harness->fuzz(ReadSeeds({file.path()})[0])) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Parser,
                         testing::ValuesIn(AllHarnesses().begin(), AllHarnesses().end()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace tilefuzz::fuzz
