// The search on a target that compiles kernels: resized copies of its cases, and compiling ahead.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <condition_variable>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "corpus/case_id.h"
#include "generators/resized.h"
#include "properties/testing/wrapped_model.h"
#include "sweeps/runner.h"

namespace tilefuzz {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A call has a kernel for each op, dtype and padded shape of its first input.
class Compiling : public WrappedModel {
 public:
  Compiling() { claims.compiles_kernels = true; }

  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    const Description::Placement first = Describe(inputs[0].value()).placement.value();
    NeedKernel(Cat(step.op, first.dtype, first.padded_shape));
    return WrappedModel::Call(step, inputs);
  }

 private:
  virtual void NeedKernel(const std::string& kernel) = 0;
};

class Mock : public Compiling {
 public:
  std::optional<std::vector<std::string>> TakeKernels(std::span<const std::string> kept) override {
    for (const std::string& kernel : kept) built_.erase(kernel);
    const std::set<std::string> built = std::exchange(built_, {});
    return std::vector(built.begin(), built.end());
  }

 private:
  void NeedKernel(const std::string& kernel) override { built_.insert(kernel); }

  std::set<std::string> built_;
};

// What the devices and the compilers of one run share.
struct Machine {
  bool has_mock = true;
  bool has_compilers = false;
  int max_workers = 0;
  // The device gives a wrong value for an output of this height.
  int64_t bad_height = -1;

  std::mutex mutex;
  std::condition_variable compiled;
  std::set<std::string> kernels;
  int compiled_ahead = 0;
  std::set<int64_t> heights;  // Of the outputs that were read.
};

class Compiler : public Compiling {
 public:
  explicit Compiler(Machine& machine) : machine_(machine) {}

 private:
  void NeedKernel(const std::string& kernel) override {
    const std::lock_guard lock(machine_.mutex);
    machine_.compiled_ahead += machine_.kernels.insert(kernel).second ? 1 : 0;
    machine_.compiled.notify_all();
  }

  Machine& machine_;
};

class Card : public Compiling {
 public:
  explicit Card(Machine& machine) : machine_(machine) { claims.max_workers = machine.max_workers; }

  Target* MockDevice(const Chip& /*chip*/) override { return machine_.has_mock ? &mock_ : nullptr; }
  std::unique_ptr<Target> StartCompiler(const Chip& /*chip*/) const override {
    return machine_.has_compilers ? std::make_unique<Compiler>(machine_) : nullptr;
  }

  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    called_ = false;
    return Compiling::BeginCase(options);
  }
  Answer<PackedTensor> Download(Handle tensor) override {
    HostTensor values = Compiling::Download(tensor)->unpacked();
    if (called_ && !values.values.empty()) {
      const std::lock_guard lock(machine_.mutex);
      machine_.heights.insert(values.shape.height());
      if (values.shape.height() == machine_.bad_height) values.values[0] = -99;
    }
    return PackedTensor(std::move(values));
  }

 private:
  void NeedKernel(const std::string& kernel) override {
    called_ = true;
    std::unique_lock lock(machine_.mutex);
    // Or the device, which is quick here, could finish before any compiler had started.
    machine_.compiled.wait_for(lock, std::chrono::minutes(1), [&] {
      return !machine_.has_compilers || machine_.compiled_ahead > 0;
    });
    machine_.kernels.insert(kernel);
  }

  Machine& machine_;
  Mock mock_;
  bool called_ = false;
};

RunState RunRelu(Machine& machine, int jobs, const std::string& where = "layout == tile") {
  const Suite suite = {.ops = {"relu"}, .where = where, .shrink = false};
  Runner runner(PlanRun({.budget = {30}, .suites = {suite}}, Shard()).value(),
                [&](const TargetChoice& /*choice*/) {
                  return TargetPool::Start([&] { return std::make_unique<Card>(machine); }, jobs);
                });
  EXPECT_TRUE(runner.Prepare().ok());
  EXPECT_TRUE(runner.Run().ok());
  RunState state = runner.state();
  state.suites[0].tally.seconds = 0;
  return state;
}

// One that a resized copy has, and no drawn case.
int64_t RareHeight() {
  Machine with, without = {.has_mock = false};
  RunRelu(with, 1);
  RunRelu(without, 1);
  std::erase_if(with.heights, [&](int64_t height) { return without.heights.contains(height); });
  return std::vector(with.heights.begin(), with.heights.end()).at(0);
}

std::string Saved(const RunState& state) { return ToJsonDocument(ToJson(state)); }

TEST(ResizedCases, AreSeveralForEachCaseAndNeedNoOtherKernels) {
  Machine with, without = {.has_mock = false};
  const Tally resized = RunRelu(with, 1).Total(), plain = RunRelu(without, 1).Total();
  EXPECT_EQ(plain.resized, 0);
  EXPECT_EQ(resized.cases, plain.cases);
  EXPECT_EQ(resized.outcomes, plain.outcomes);
  EXPECT_GE(resized.resized, 3 * resized.cases);
  EXPECT_EQ(with.kernels, without.kernels);
}

TEST(ResizedCases, FindABugThatTheDrawnCasesMissAndCanBeDrawnAgain) {
  Machine with = {.bad_height = RareHeight()};
  Machine without = {.has_mock = false, .bad_height = with.bad_height};
  ASSERT_THAT(RunRelu(without, 1).suites[0].symptoms, IsEmpty());
  const RunState saved = ParseRunState(Saved(RunRelu(with, 1))).value();
  const SuiteState& suite = saved.suites[0];
  ASSERT_FALSE(suite.symptoms.empty());
  EXPECT_THAT(suite.symptoms[0].samples[0].drawn.c.name, HasSubstr("-resized-"));

  const auto pool = TargetPool::Start([&] { return std::make_unique<Card>(with); }, 1).value();
  const auto cases =
      SuiteCases::Make(suite.settings, LoadInputs(suite.settings).value(), suite.seed, *pool)
          .value();
  for (const Symptom::Occurrence& seen : suite.symptoms[0].occurrences) {
    EXPECT_EQ(CaseId(cases->At(seen.index, seen.resized).value()), seen.case_id);
    EXPECT_NE(CaseId(cases->At(seen.index).value()), seen.case_id);
  }
}

TEST(ResizedCases, KeepToTheCondition) {
  Machine machine = {.bad_height = RareHeight()};
  const RunState run = RunRelu(machine, 1, Cat("layout == tile && h != ", machine.bad_height));
  EXPECT_GT(run.Total().resized, 0);
  EXPECT_THAT(run.suites[0].symptoms, IsEmpty());
}

TEST(ResizedCases, DoNotDependOnTheJobs) {
  Machine one = {.bad_height = RareHeight()}, three = {.bad_height = one.bad_height};
  EXPECT_EQ(Saved(RunRelu(one, 1)), Saved(RunRelu(three, 3)));
}

TEST(ResizedCases, GiveNoFalseAlarmInAnyOpOfTheModel) {
  const std::unique_ptr<Target> model = MakeModelTarget();
  const Generator generator =
      Generator::Make({.ops = model->info().ops, .max_elements = 2048, .huge_shapes = false})
          .value();
  int passed = 0;
  for (int index = 0; index < 400; ++index) {
    const Case drawn = generator.Generate(1, index).value();
    for (int number = 1; number <= kResizings; ++number) {
      const std::optional<Case> c = ResizedCase(generator.settings(), drawn, 1, index, number);
      if (!c) continue;
      const Verdict verdict = Check(*c, *model);
      ASSERT_FALSE(verdict.failed()) << ToString(*c) << verdict.FullMessage();
      passed += verdict.outcome == Outcome::kPass ? 1 : 0;
    }
  }
  EXPECT_GE(passed, 800);
}

TEST(CompileAhead, UsesTheJobsThatTheDeviceCannotAndChangesNoResult) {
  Machine alone = {.max_workers = 1, .bad_height = 1};
  Machine helped = {.has_compilers = true, .max_workers = 1, .bad_height = 1};
  Machine cannot_start = {.max_workers = 1, .bad_height = 1};
  const std::string expected = Saved(RunRelu(alone, 1));
  EXPECT_EQ(Saved(RunRelu(helped, 4)), expected);
  EXPECT_GT(helped.compiled_ahead, 0);
  EXPECT_EQ(helped.kernels, alone.kernels);
  EXPECT_EQ(Saved(RunRelu(cannot_start, 4)), expected);
}

}  // namespace
}  // namespace tilefuzz
