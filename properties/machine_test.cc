// What must not depend on the machine that runs a case, and what a case may take from it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <thread>

#include "core/vectorized.h"
#include "device_model/device.h"
#include "generators/generator.h"
#include "ops/spec/call.h"
#include "properties/check.h"
#include "properties/memory_budget.h"
#include "targets/model/model_target.h"

namespace tilefuzz {
namespace {

// A verdict, and the bits of every tensor. IEEE 754 leaves open which NaN an operation gives.
std::pair<std::string, std::vector<uint64_t>> Observe(const Case& c, InstructionSet set) {
  std::vector<uint64_t> bits;
  const auto observe = [&](const std::string& /*name*/, DType /*dtype*/, const HostTensor& tensor) {
    for (const double x : tensor.values)
      bits.push_back(std::isnan(x) ? 1 : std::bit_cast<uint64_t>(x));
  };
  instruction_set = set;
  const Verdict verdict = Check(c, *MakeModelTarget({}), {.observe = observe});
  instruction_set = WidestInstructionSet();
  return {Cat(verdict.outcome, " ", verdict.undetermined_elements, " ", verdict.FullMessage()),
          bits};
}

class WiderVectors : public testing::TestWithParam<InstructionSet> {};

TEST_P(WiderVectors, GiveTheSameBitsAsTheBaseline) {
  if (GetParam() > WidestInstructionSet()) GTEST_SKIP() << "the processor lacks them";
  const Generator generator = Generator::Make({.max_elements = 1 << 13}).value();
  size_t elements = 0;
  for (int64_t index = 0; index < 2000; ++index) {
    const Case c = generator.Generate(1, index).value();
    const auto baseline = Observe(c, InstructionSet::kBaseline);
    ASSERT_TRUE(Observe(c, GetParam()) == baseline) << ToString(c);
    elements += baseline.second.size();
  }
  EXPECT_GT(elements, 500'000);
}

INSTANTIATE_TEST_SUITE_P(Machine, WiderVectors,
                         testing::Values(InstructionSet::kAvx2, InstructionSet::kAvx512),
                         [](const auto& test) { return Cat(test.param); });

TEST(PageMap, LocatesEveryPageAlikeWithItsTable) {
  const Generator generator = Generator::Make({.huge_shapes = false}).value();
  int sharded = 0;
  for (int64_t index = 0; index < 1000; ++index) {
    const Case c = generator.Generate(2, index).value();
    const absl::StatusOr<TensorSpec> spec = ResolvePlacement(c.tensors[0].spec, DefaultChip());
    if (!spec.ok()) continue;
    const PageMap plain(*spec, DefaultChip());
    const PageMap tabulated(*spec, DefaultChip());
    tabulated.Tabulate();
    for (int64_t page = 0; page < plain.grid().pages(); ++page) {
      const PageLocation a = plain.Locate(page), b = tabulated.Locate(page);
      ASSERT_TRUE(a.bank == b.bank && a.offset == b.offset) << ToString(*spec) << ", page " << page;
    }
    sharded += spec->memory.sharded() ? 1 : 0;
  }
  EXPECT_GT(sharded, 100);
}

TEST(Model, PlansAHugeTensorButRefusesItValues) {
  const TensorSpec huge = {{1 << 14, 1 << 14}};
  EXPECT_NO_THROW(Device(DefaultChip(), {.shapes_only = true}).Allocate(huge));
  EXPECT_THAT([&] { Device(DefaultChip()).Allocate(huge); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("--shapes-only")));
}

TEST(MemoryBudget, IsExceededOnlyByAShareThatIsAlone) {
  constexpr int64_t kBudget = 100;
  MemoryBudget budget(kBudget);
  std::atomic<int64_t> held = 0;
  std::atomic<int> excesses = 0;
  const auto take_shares = [&](int64_t bytes) {
    for (int i = 0; i < 200; ++i) {
      const MemoryBudget::Share share(budget, bytes);
      const int64_t all = held += bytes;
      if (all > std::max(kBudget, bytes)) ++excesses;
      std::this_thread::yield();
      held -= bytes;
    }
  };
  {
    std::vector<std::jthread> jobs;
    for (const int64_t bytes : {30, 40, 60, 250}) jobs.emplace_back(take_shares, bytes);
  }
  EXPECT_EQ(excesses, 0);
}

}  // namespace
}  // namespace tilefuzz
