// The public header, used as an outside project would use it. tests/full builds this file in two.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tilefuzz/tilefuzz.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <new>
#include <thread>

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using tilefuzz::Finding;
using tilefuzz::HostTensor;
using tilefuzz::Result;
using tilefuzz::Spec;
using tilefuzz::Step;

HostTensor Relu(HostTensor x) {
  for (double& value : x.values) value = std::max(value, 0.0);
  return x;
}

// A relu, with whatever a test does to it.
class Kernels : public tilefuzz::HostTarget {
 public:
  using Hook = std::function<void(const Step& step, HostTensor& output)>;

  explicit Kernels(Hook hook, tilefuzz::Claims claims = {.ops = {"relu"}})
      : HostTarget(std::move(claims)), hook_(std::move(hook)) {}

  HostTensor Call(const Step& step, const Inputs& inputs) override {
    HostTensor output = Relu(*inputs[0]);
    hook_(step, output);
    return output;
  }

 private:
  Hook hook_;
};

void Nothing(const Step& /*step*/, HostTensor& /*output*/) {}

template <typename Error>
Kernels::Hook Throws(Error error) {
  return [=](const Step&, HostTensor&) { throw error; };
}

auto FailsWith(const std::string& property, const std::string& words) {
  return AllOf(Field(&Result::ok, false), Field(&Result::report, HasSubstr(words)),
               Field(&Result::findings, ElementsAre(Field(&Finding::property, property))));
}

// Cannot be copied, as is usual for device memory.
struct DeviceTensor {
  Spec spec;
  std::unique_ptr<HostTensor> data;
};

// Has tensors of its own, and describes them.
class Device : public tilefuzz::Target<DeviceTensor> {
 public:
  enum class Bug { kNone, kDropsPartialTile, kIgnoresDtype, kMisspellsDtype };

  explicit Device(Bug bug)
      : Target({.ops = {"relu"}, .domain = "rank >= 1", .name = "device"}), bug_(bug) {}

  DeviceTensor Upload(const HostTensor& values, const Spec& spec) override {
    EXPECT_EQ(std::this_thread::get_id(), thread_);
    if (spec.shape.empty()) throw std::invalid_argument("a scalar is not a tensor");
    return {spec, std::make_unique<HostTensor>(values)};
  }

  DeviceTensor Call(const Step& step, const Inputs& inputs) override {
    DeviceTensor y = {inputs[0]->spec, std::make_unique<HostTensor>(Relu(*inputs[0]->data))};
    y.spec.memory = step.memory.value_or(tilefuzz::Memory());
    if (y.spec.layout == "row_major") y.spec.padded_shape = y.spec.shape;
    if (bug_ != Bug::kIgnoresDtype) y.spec.dtype = step.dtype.value_or(y.spec.dtype);
    if (bug_ == Bug::kMisspellsDtype) y.spec.dtype = "bf17";
    const int64_t width = y.spec.shape.back();
    for (size_t i = 0; bug_ == Bug::kDropsPartialTile && i < y.data->values.size(); ++i) {
      if (width > 32 && static_cast<int64_t>(i) % width >= width / 32 * 32) y.data->values[i] = -1;
    }
    return y;
  }

  HostTensor Download(const DeviceTensor& tensor) override { return *tensor.data; }
  std::optional<Spec> Describe(const DeviceTensor& tensor) override { return tensor.spec; }

 private:
  Bug bug_;
  std::thread::id thread_ = std::this_thread::get_id();
};

// A case in a file of the running test's own.
class SavedCase {
 public:
  explicit SavedCase(const std::string& json) {
    EXPECT_NE(mkdtemp(folder_.data()), nullptr);
    std::ofstream(folder_ + "/saved.json") << json;
  }
  ~SavedCase() { std::filesystem::remove_all(folder_); }

  const std::string& folder() const { return folder_; }

 private:
  std::string folder_ = ::testing::TempDir() + "tilefuzz-XXXXXX";
};

SavedCase CaseOf(const std::string& step, const std::string& more = "") {
  return SavedCase(R"({"format": 1, "tensors": {"x": {"shape": [2, 3]}}, )" + more +
                   R"("steps": [{"inputs": ["x"], "output": "y", )" + step + "}]}");
}

TEST(Library, PassesACorrectTarget) {
  Kernels kernels(Nothing);
  const Result result = tilefuzz::Fuzz(kernels, {.cases = 300, .max_elements = 4096});
  EXPECT_TRUE(result.ok) << result.report;
  EXPECT_EQ(result.cases, 300);
}

TEST(Library, FindsShrinksAndReplaysAPlantedBug) {
  const tilefuzz::Options options = {.cases = 300, .max_elements = 4096};
  Device buggy(Device::Bug::kDropsPartialTile);
  const Result result = tilefuzz::Fuzz(buggy, options);
  ASSERT_THAT(result, FailsWith("values", R"("shape": [33])")) << result.report;
  EXPECT_EQ(result.findings[0].op, "relu");

  const SavedCase saved(result.findings[0].json);
  EXPECT_THAT(tilefuzz::Replay(buggy, saved.folder()), FailsWith("values", "1 of 33 elements"));
  Device fixed(Device::Bug::kNone);
  for (const Result& clean :
       {tilefuzz::Replay(fixed, saved.folder()), tilefuzz::Fuzz(fixed, options)}) {
    EXPECT_TRUE(clean.ok) << clean.report;
  }
}

TEST(Library, ChecksWhatATargetDescribes) {
  const SavedCase saved = CaseOf(R"("op": "relu", "dtype": "float32")");
  Device ignoring(Device::Bug::kIgnoresDtype);
  EXPECT_THAT(tilefuzz::Replay(ignoring, saved.folder()), FailsWith("spec", "expected float32"));
  Device misspelling(Device::Bug::kMisspellsDtype);
  EXPECT_THAT(tilefuzz::Replay(misspelling, saved.folder()),
              FailsWith("shape", R"("bf17" is not one of)"));
}

TEST(Library, JudgesExceptionsAndMalformedTensors) {
  const SavedCase saved = CaseOf(R"("op": "relu")");
  const auto replay = [&](const Kernels::Hook& hook, const std::string& domain = "") {
    Kernels kernels(hook, {.ops = {"relu"}, .domain = domain});
    return tilefuzz::Replay(kernels, saved.folder());
  };
  EXPECT_THAT(replay(Throws(std::runtime_error("no"))), FailsWith("accepts_valid", "refused: no"));
  EXPECT_THAT(replay(Throws(7)), FailsWith("accepts_valid", "no std::exception"));
  EXPECT_THAT(replay(Throws(tilefuzz::OutOfL1("full"))), FailsWith("fits", "full"));
  EXPECT_THAT(replay(Throws(std::bad_alloc())), FailsWith("fits", "bad_alloc"));
  EXPECT_THAT(replay(Throws(std::runtime_error("no")), "w > 3").report, HasSubstr("1 refused"));
  EXPECT_THAT(replay(Throws(tilefuzz::InternalError("oops")), "w > 3"),
              FailsWith("accepts_valid", "internal error: oops"));
  EXPECT_THAT(replay([](const Step& step, HostTensor&) { step.Int("dim"); }),
              FailsWith("accepts_valid", "relu has no argument named dim"));
  for (const tilefuzz::Shape& shape : {tilefuzz::Shape{7}, {-2, -3}, tilefuzz::Shape(20, 1)}) {
    EXPECT_THAT(replay([&](const Step&, HostTensor& y) { y.shape = shape; }),
                FailsWith("shape", "it has 6 values"));
  }
}

TEST(Library, SpellsOutArguments) {
  const auto step_of = [](const std::string& json) {
    Step seen;
    Kernels kernels([&](const Step& step, HostTensor&) { seen = step; },
                    {.ops = {"pad", "argmax", "softmax"}});
    static_cast<void>(tilefuzz::Replay(kernels, CaseOf(json).folder()));
    return seen;
  };
  const Step pad = step_of(R"("op": "pad", "args": {"padding": [[0, 1], [2, 3]], "value": 4})");
  EXPECT_THAT(pad.List("padding"), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(pad.Number("value"), 4);
  EXPECT_THAT([&] { pad.Word("value"); }, ThrowsMessage<std::logic_error>(HasSubstr("not a Word")));
  const Step argmax = step_of(R"("op": "argmax")");
  EXPECT_FALSE(argmax.Has("dim"));
  EXPECT_FALSE(argmax.Bool("keepdim"));
  EXPECT_EQ(step_of(R"("op": "softmax")").Int("dim"), -1);
}

TEST(Library, IsNotOkUnlessAllWasCheckedAndAsExpected) {
  Kernels kernels(Nothing);
  const auto replay = [&](const SavedCase& saved) {
    return tilefuzz::Replay(kernels, saved.folder());
  };
  const Result unchecked = replay(CaseOf(R"("op": "exp")"));
  EXPECT_FALSE(unchecked.ok);
  EXPECT_THAT(unchecked.report, HasSubstr("no case was checked"));
  const Result missed = replay(CaseOf(R"("op": "relu")", R"("expect": {"shape": [6]},)"));
  EXPECT_FALSE(missed.ok);
  EXPECT_THAT(missed.report, HasSubstr("not as expected"));
  EXPECT_TRUE(replay(CaseOf(R"("op": "relu")", R"("shapes_only": true,)")).ok);
}

TEST(Library, NamesWhatIsBad) {
  const auto expect_refusal = [](const tilefuzz::Claims& claims, const tilefuzz::Options& options,
                                 const std::string& words) {
    Kernels kernels(Nothing, claims);
    EXPECT_THAT([&] { return tilefuzz::Fuzz(kernels, options).ok; },
                ThrowsMessage<std::invalid_argument>(HasSubstr(words)));
  };
  expect_refusal({}, {}, "names none");
  expect_refusal({.ops = {"rleu"}}, {}, R"("rleu" is not one of)");
  expect_refusal({.ops = {"relu"}, .domain = "rank >"}, {}, "domain of relu");
  expect_refusal({.ops = {"relu"}, .precision = {.product = -1}}, {}, "precision.product");
  expect_refusal({.ops = {"relu"}}, {.ops = {"exp"}}, "has no op named exp");
  expect_refusal({.ops = {"relu"}}, {.where = "wdith == 3"}, "wdith");
  expect_refusal({.ops = {"relu"}}, {.cases = 0}, "cases: 0");
  expect_refusal({.ops = {"relu"}}, {.chip = "wormhole"}, "wormhole_n150");
  Kernels kernels(Nothing);
  EXPECT_THAT([&] { return tilefuzz::Replay(kernels, "no-such.json").ok; },
              ThrowsMessage<std::invalid_argument>(HasSubstr("no-such.json")));
}

TEST(LibraryDeathTest, TracesTheCallThatCrashes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Kernels kernels([](const Step&, HostTensor&) { std::_Exit(1); });
  EXPECT_DEATH(static_cast<void>(tilefuzz::Fuzz(kernels, {.trace = true})), "= relu\\(.*\\)\n$");
}

}  // namespace
