// Small Python targets, driven through the Target interface. The tests of whole runs are in
// python/tests/.
#include "targets/worker/worker_target.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <future>

#include "core/file.h"
#include "targets/worker/log.h"

namespace tilefuzz {
namespace {

using Kind = Problem::Kind;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

// Its op is Python code, which sees the input as `x` and leaves the output in `y`.
constexpr std::string_view kScripted = R"(
import ctypes, os, signal, subprocess, sys, time
import numpy as np
import tilefuzz

class Scripted(tilefuzz.Target):
    ops = {"relu", "abs"}
    unsupported_markers = ["SET-UP BROKE"]
    hang_markers = ["STUCK"]
    crash_markers = ["FAULT"]

    def upload(self, values, spec):
        self.spec = spec
        return values

    def call(self, step, inputs):
        names = {**globals(), "self": self, "step": step, "x": inputs[0], "y": inputs[0]}
        exec(step["op"], names)
        return names["y"]
)";

class WorkerTest : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  absl::Status Launch(std::string_view source) {
    options_.target = folder_ / "kernels.py";
    RETURN_IF_ERROR(WriteFile(options_.target, source));
    ASSIGN_OR_RETURN(target_, StartWorkerTarget(options_));
    return absl::OkStatus();
  }

  void Start(std::string_view more_members = "") {
    const absl::Status status = Launch(Cat(kScripted, "    ", more_members));
    if (!status.ok()) throw std::runtime_error(MessageOf(status));
  }

  Answer<Handle> Call(const std::string& code) {
    if (auto problem = target_->BeginCase({&chip_, shapes_only_})) return *problem;
    Answer<Handle> x = target_->Upload(input_, HostTensor{input_.spec.shape, values_});
    if (!x.ok()) return x;
    return target_->Call({code, {"x"}, args_}, std::array{std::optional(*x)});
  }

  Answer<PackedTensor> Run(const std::string& code) {
    Answer<Handle> y = Call(code);
    return y.ok() ? target_->Download(*y) : y.problem();
  }

  HostValues Values(const std::string& code) {
    Answer<PackedTensor> y = Run(code);
    if (!y.ok()) throw std::runtime_error(y.problem().message + "\n" + y.problem().detail);
    return y->unpacked().values;
  }

  Problem ProblemOf(const std::string& code) { return Run(code).problem(); }

  std::filesystem::path folder_ = Cat(::testing::TempDir(), "worker test ", getpid());
  WorkerOptions options_ = {.python = TILEFUZZ_PYTHON};
  Chip chip_ = *LoadChip(kDefaultChip);
  bool shapes_only_ = false;
  Input input_ = {.name = "x", .spec = {{2}}};
  HostValues values_ = {1.5, -2};
  Args args_;
  std::unique_ptr<Target> target_;
};

TEST_F(WorkerTest, ReportsWhatTheClassDeclares) {
  Start(
      "version, domain, max_workers, precision = '1.2', 'rank < 3', 1, "
      "tilefuzz.Precision(output_steps=3, approximations={'abs': (0.5, 0.25)})");
  const TargetInfo& info = target_->info();
  EXPECT_EQ(info.name, "kernels.py");
  EXPECT_EQ(info.version, "1.2");
  EXPECT_THAT(info.ops, ElementsAre("abs", "relu"));
  EXPECT_THAT(info.domain, ElementsAre(Pair("abs", "rank < 3"), Pair("relu", "rank < 3")));
  EXPECT_EQ(info.max_workers, 1);
  EXPECT_EQ(info.precision.output_steps, 3);
  EXPECT_EQ(info.precision.approximations.at("abs").absolute, 0.25);
  EXPECT_TRUE(info.isolated);
}

TEST_F(WorkerTest, ValuesKeepTheirPrecisionAndOrder) {
  Start();
  EXPECT_THAT(Values("assert x.dtype == np.float32; x *= 2"), ElementsAre(3, -4));
  EXPECT_THAT(Values("y = x > 0"), ElementsAre(1, 0));
  EXPECT_THAT(Values("y = np.float64(0.1)"), ElementsAre(0.1));
  EXPECT_THAT(Values("y = np.array([[1, 2], [3, 4]], '>i2').T"), ElementsAre(1, 3, 2, 4));
  input_.spec.dtype = DType::kUint32;
  values_ = {4294967295, 1};
  EXPECT_THAT(Values("assert x.dtype == np.int64; y = x + 2"), ElementsAre(4294967297, 3));
}

TEST_F(WorkerTest, MovesEmptyAndLargeTensors) {
  Start();
  for (const int64_t rows : {0, 1000}) {
    input_.spec.shape = {rows, 1000};
    values_.assign(rows * 1000, 7);
    EXPECT_EQ(Values("print('noise' * 100000)"), values_);
  }
}

TEST_F(WorkerTest, NumbersThatAreNotFiniteArriveAsFloats) {
  Start();
  input_.padding = -INFINITY;
  args_.Set("scalar", double{INFINITY});
  EXPECT_THAT(Values("y = [self.spec['padding'], step['args']['scalar']]"),
              ElementsAre(-INFINITY, INFINITY));
}

TEST_F(WorkerTest, ShapesOnlyMovesNoData) {
  Start();
  shapes_only_ = true;
  input_.spec.shape = {1 << 19, 1 << 20};
  Answer<Handle> y = Call("assert x.strides == (0, 0) and not x.flags.writeable; y = x.T");
  EXPECT_EQ(target_->Describe(*y).shape, (Shape{1 << 20, 1 << 19}));
  EXPECT_EQ(target_->Download(*y).problem().kind, Kind::kNotATensor);
}

TEST_F(WorkerTest, GarbageIsNotATensor) {
  Start();
  for (const char* garbage : {"None", "'1'", "[[1], [1, 2]]", "x * 1j", "{}", "object()", "(x, 1)",
                              "np.zeros([1] * 9)", "np.array([1, None])"}) {
    EXPECT_EQ(ProblemOf(Cat("y = ", garbage)).kind, Kind::kNotATensor) << garbage;
  }
  EXPECT_EQ(Values("pass"), values_);
}

TEST_F(WorkerTest, DescriptionsAreChecked) {
  Start("def describe(self, tensor): return vars(self).pop('said', None)");
  Answer<Handle> y = Call(
      "self.said = dict(shape=np.array([2]), padded_shape=(32, 32), "
      "dtype='float32', layout='tile', memory={'buffer': 'l1'})");
  const Description::Placement placement = target_->Describe(*y).placement.value();
  EXPECT_EQ(placement.padded_shape, (PaddedShape{32, 32}));
  EXPECT_EQ(placement.memory.buffer, Buffer::kL1);
  for (const char* wrong : {"5", "{}", "{'shape': [-2]}", "{'shape': [3]}", "{'shape': object()}",
                            "{'shape': [2], 'dtype': 'float32'}", "{'shape': [np.nan]}"}) {
    EXPECT_EQ(ProblemOf(Cat("self.said = ", wrong)).kind, Kind::kNotATensor) << wrong;
  }
}

TEST_F(WorkerTest, AnOpaqueTensorHasNoShapeUntilItIsDownloaded) {
  Start("def download(self, tensor): return [tensor.real]");
  EXPECT_FALSE(target_->Describe(*Call("y = 4j + 3")).shape);
  EXPECT_THAT(Values("y = 4j + 3"), ElementsAre(3));
}

TEST_F(WorkerTest, ExceptionsAreSorted) {
  Start();
  const Problem refusal = ProblemOf(R"(raise ValueError(f"bad \udc80 {object()}\nmore"))");
  EXPECT_EQ(refusal.kind, Kind::kRefused);
  EXPECT_EQ(refusal.message, "ValueError: bad ? <object object at 0x...>");
  EXPECT_THAT(refusal.detail, ::testing::StartsWith("more\n  File \"kernels.py\", line"));
  EXPECT_EQ(ProblemOf("raise EOFError").kind, Kind::kRefused);
  EXPECT_EQ(ProblemOf("raise tilefuzz.OutOfMemory()").kind, Kind::kOutOfL1);
  EXPECT_EQ(ProblemOf("raise tilefuzz.OutOfMemory('full', 'dram')").kind, Kind::kOutOfDram);
  EXPECT_EQ(ProblemOf("raise tilefuzz.InternalError()").kind, Kind::kInternalError);
  EXPECT_EQ(ProblemOf("raise tilefuzz.Unsupported()").kind, Kind::kUnsupported);
  EXPECT_EQ(ProblemOf("self.old = 1; raise tilefuzz.Unavailable()").kind, Kind::kUnsupported);
  EXPECT_THAT(Values("y = hasattr(self, 'old')"), ElementsAre(0));
}

TEST_F(WorkerTest, EachDeathHasItsMessageAndTheNextCaseRuns) {
  Start();
  const std::pair<std::string, std::string> deaths[] = {
      {"ctypes.string_at(0)", "the worker died of SIGSEGV"},
      {"os.abort()", "the worker died of SIGABRT"},
      {"sys.exit(7)", "the worker exited with status 7"},
      {"os._exit(0)", "the worker exited with status 0"},
      {"raise KeyboardInterrupt", "the worker exited with status 1"},
      {"os.fork() and os._exit(5); time.sleep(600)", "the worker exited with status 5"},
      {"os.kill(os.getppid(), 9); time.sleep(600)", "the worker died of SIGKILL"}};
  for (const auto& [code, message] : deaths) {
    const Problem problem = ProblemOf("print('last words'); " + code);
    EXPECT_EQ(problem.kind, Kind::kCrash) << code;
    EXPECT_EQ(problem.message, message);
    EXPECT_THAT(problem.detail, HasSubstr("last words")) << code;
    EXPECT_EQ(Values("pass"), values_) << code;
  }
}

TEST_F(WorkerTest, TheDetailOfACrashIsShortAndTheSameEachTime) {
  Start();
  const std::string code = "[print('line', i) for i in range(50000)]; ctypes.string_at(0)";
  const std::string detail = ProblemOf(code).detail;
  EXPECT_EQ(std::ranges::count(detail, '\n'), 19);
  EXPECT_THAT(detail, HasSubstr("line 49999"));
  EXPECT_THAT(detail, Not(HasSubstr("/")));
  EXPECT_EQ(ProblemOf(code).detail, detail);
}

TEST_F(WorkerTest, AMarkerCountsOnlyInItsOwnCase) {
  Start();
  EXPECT_EQ(ProblemOf("print('SET-UP BROKE'); os.abort()").kind, Kind::kUnsupported);
  EXPECT_EQ(Values("print('SET-UP BROKE')"), values_);
  EXPECT_EQ(ProblemOf("os.abort()").kind, Kind::kCrash);
}

TEST_F(WorkerTest, LastWordsTellAHangAndNameACrash) {
  Start();
  EXPECT_EQ(ProblemOf("print('STUCK'); os._exit(1)").kind, Kind::kHang);
  const Problem crash = ProblemOf("print('[12] FAULT: bad store'); print('bye'); os._exit(1)");
  EXPECT_EQ(crash.kind, Kind::kCrash);
  EXPECT_EQ(crash.message, "the worker exited with status 1 after FAULT: bad store");
}

TEST_F(WorkerTest, AHangShowsWhereItIsEvenIfOurWaitIsInterrupted) {
  options_.timeout = std::chrono::seconds(2);
  Start();
  std::signal(SIGALRM, [](int) {});
  const itimerval often = {{0, 1000}, {0, 1000}};
  const itimerval never = {};
  setitimer(ITIMER_REAL, &often, nullptr);
  const Problem hang = ProblemOf("time.sleep(600)");
  setitimer(ITIMER_REAL, &never, nullptr);
  EXPECT_EQ(hang.kind, Kind::kHang);
  EXPECT_THAT(hang.detail, HasSubstr("File \"kernels.py\""));
  EXPECT_EQ(ProblemOf("signal.signal(signal.SIGUSR2, signal.SIG_IGN)\nwhile 1: print(1)").kind,
            Kind::kHang);
  EXPECT_EQ(Values("pass"), values_);
}

TEST_F(WorkerTest, ACallThatTakesMemoryWithoutEndIsAHangButALeakIsNot) {
  Start("max_request_bytes, held = 32 << 20, []");
  for (int call = 0; call < 4; ++call) {
    EXPECT_EQ(Values("self.held.append(np.ones(2 << 20)); time.sleep(0.15)"), values_);
  }
  const Problem hang = ProblemOf("while 1: self.held.append(np.ones(1 << 17)); time.sleep(0.005)");
  EXPECT_EQ(hang.kind, Kind::kHang);
  EXPECT_THAT(hang.message, HasSubstr("memory cap of 32 MiB"));
  EXPECT_EQ(Values("pass"), values_);
}

TEST_F(WorkerTest, RestartClosesTheTargetAndEndsItsDaemons) {
  options_.reset_command = "false";  // Only a crash or a hang calls for it.
  Start("def close(self): open(__file__ + '.closed', 'w').close()");
  const double daemon = Values(
      "self.old = 1; y = int(subprocess.check_output("
      "'setsid sleep 600 >&- & echo $!', shell=True))")[0];
  ASSERT_EQ(kill(daemon, 0), 0);
  target_->Restart();
  EXPECT_NE(kill(daemon, 0), 0);
  EXPECT_TRUE(std::filesystem::exists(options_.target + ".closed"));
  EXPECT_THAT(Values("y = hasattr(self, 'old')"), ElementsAre(0));
}

TEST_F(WorkerTest, AFailingResetCommandLosesTheTarget) {
  options_.reset_command = "echo no such card; exit 4";
  Start();
  EXPECT_EQ(ProblemOf("os.abort()").kind, Kind::kCrash);
  const Problem lost = ProblemOf("pass");
  EXPECT_EQ(lost.kind, Kind::kTargetLost);
  EXPECT_THAT(lost.message, HasSubstr("the reset command exited with status 4"));
  EXPECT_EQ(lost.detail, "no such card");
}

TEST_F(WorkerTest, AFailureToStartNamesItsCause) {
  const std::pair<std::string, std::string> failures[] = {
      {"", "one subclass of tilefuzz.Target, and has none"},
      {Cat(kScripted, "class Other(Scripted): pass"), "has Other, Scripted"},
      {"import no_such_kernels", "No module named 'no_such_kernels'"},
      {"def", "SyntaxError"},
      {"import os; os.abort()", "died of SIGABRT while importing"},
      {Cat(kScripted, "    ops = 'relu'"), "`ops` must be a set"},
      {Cat(kScripted, "    max_workers = 0"), "max_workers: 0 is outside the range"},
      {Cat(kScripted, "    def __init__(self): os._exit(3)"), "exited with status 3"},
      {Cat(kScripted, "    def check_health(self): 1 / 0"), "health check failed: ZeroDivision"}};
  for (const auto& [source, cause] : failures) {
    const absl::Status status = Launch(source);
    EXPECT_TRUE(absl::IsUnavailable(status)) << cause;
    EXPECT_THAT(MessageOf(status), HasSubstr(cause));
  }
}

TEST_F(WorkerTest, SurvivesAnExecDuringTheImport) {
  ASSERT_TRUE(Launch(Cat(kScripted, "if 'AGAIN' not in os.environ:\n",
                         "    os.execve(sys.executable, sys.orig_argv, {'AGAIN': '1'})"))
                  .ok());
  EXPECT_THAT(Values("y = int(os.environ['AGAIN'])"), ElementsAre(1));
}

TEST_F(WorkerTest, StartsFromSeveralThreadsAndOutlivesThem) {
  Start();
  const auto start = [&] { return StartWorkerTarget(options_); };
  std::array starts = {std::async(std::launch::async, start), std::async(std::launch::async, start),
                       std::async(std::launch::async, start)};
  for (auto& started : starts) {
    target_ = started.get().value();
    // The standard three, the socket, and the listing's own.
    EXPECT_THAT(Values("y = len(os.listdir('/proc/self/fd'))"), ElementsAre(5));
  }
}

TEST(WithoutNoise, KeepsDeviceAddresses) {
  EXPECT_EQ(WithoutNoise("\x1b[1;31mbad\x1b[0m 0x1a2b at 0x7f00deadbeef, File \"/a/b.py\" 1/2"),
            "bad 0x1a2b at 0x..., File \"b.py\" 1/2");
}

}  // namespace
}  // namespace tilefuzz
