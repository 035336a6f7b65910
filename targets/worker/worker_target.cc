#include "targets/worker/worker_target.h"

#include <algorithm>
#include <filesystem>
#include <thread>

#include "core/cut_off.h"
#include "core/file.h"
#include "features/configs.h"
#include "ops/bindings/bindings.h"
#include "ops/bindings/described_call.h"
#include "targets/target_names.h"
#include "targets/worker/messages.h"
#include "targets/worker/op_file.h"
#include "targets/worker/package.h"
#include "targets/worker/shipped_references.h"
#include "targets/worker/supervisor.h"
#include "targets/worker/ttnn_releases.h"

namespace tilefuzz {
namespace {

using Kind = Problem::Kind;
using std::chrono::milliseconds;

constexpr milliseconds kDefaultTimeout = std::chrono::seconds(30);
constexpr milliseconds kDefaultSlowTimeout = std::chrono::minutes(5);
constexpr int kRestartTries = 3;
constexpr milliseconds kPauseBetweenTries{250};

OpFileOptions OpFileOptionsFor(const WorkerOptions& options, const std::string& path) {
  return {path, PythonFor(options),
          options.timeout > milliseconds(0) ? options.timeout : kDefaultTimeout};
}

class WorkerTarget final : public Target {
 public:
  explicit WorkerTarget(WorkerOptions options) : options_(std::move(options)) {}

  absl::Status Start() {
    RETURN_IF_ERROR(StartSupervisor());
    const Deadline began = Deadline::clock::now();
    RETURN_IF_ERROR(StartWorker(/*is_restart=*/false));
    first_start_ = std::chrono::ceil<milliseconds>(Deadline::clock::now() - began);
    greeting_.info.name = std::filesystem::path(options_.target).filename();
    return absl::OkStatus();
  }

  absl::Status AddOps() {
    if (greeting_.describes_ops && IsPythonFile(options_.target))
      RETURN_IF_ERROR(LoadOpFileFor(options_, options_.target).status());
    std::vector<std::string>& ops = greeting_.info.ops;
    for (const OpSpec& op : AllOps()) {
      const std::string name(op.name);
      if (op.is_users()) greeting_.info.left_out.erase(name);
      const bool can_call =
          op.shipped ? greeting_.calls_torch
                     : op.built_in || info().calls_ttnn || op.description->text.has_reference;
      if (info().has_all_ops && can_call && std::ranges::count(ops, name) == 0) ops.push_back(name);
    }
    std::ranges::sort(ops);
    return absl::OkStatus();
  }

  const TargetInfo& info() const override { return greeting_.info; }

  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    if (!HasWorker()) return lost_;
    descriptions_.clear();
    moves_values_ = !options.shapes_only && info().computes_values;
    supervisor_->log().Clear();
    Answer<Message> reply = Ask(BeginRequest(options));
    if (!reply.ok()) return reply.problem();
    const std::optional<Problem> problem = ReadEmptyReply(*reply);
    return problem ? std::optional(RestartIfNeeded(*problem)) : std::nullopt;
  }

  Answer<Handle> Upload(const Input& tensor, const PackedTensor& values) override {
    return MakeTensor(UploadRequest(NextHandle(), tensor, moves_values_ ? &values : nullptr));
  }

  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    Answer<CallSource> source = SourceOf(step, inputs);
    if (!source.ok()) return source.problem();
    return MakeTensor(CallRequest(NextHandle(), step, inputs, *source), step.output_count());
  }

  Description Describe(Handle tensor) override {
    return descriptions_.at(static_cast<size_t>(tensor));
  }

  Answer<PackedTensor> Download(Handle tensor) override {
    Answer<Message> reply = Ask(DownloadRequest(tensor));
    if (!reply.ok()) return reply.problem();
    Answer<PackedTensor> values = ReadDownloadReply(*reply, Describe(tensor));
    if (!values.ok()) return RestartIfNeeded(values.problem());
    return values;
  }

  void Restart() override { supervisor_->StopWorker(); }

  std::optional<std::vector<std::string>> TakeKernels(std::span<const std::string> kept) override {
    if (!HasWorker()) return std::nullopt;
    Answer<Message> reply = Ask(TakeKernelsRequest(kept));
    if (!reply.ok()) return std::nullopt;
    Answer<std::vector<std::string>> kernels = ReadKernelsReply(*reply);
    return kernels.ok() ? std::optional(*std::move(kernels)) : std::nullopt;
  }

 private:
  // Starts a new one if the last has ended.
  bool HasWorker() {
    if (!lost_ && !supervisor_->has_worker()) lost_ = Recover();
    return !lost_;
  }

  milliseconds Timeout() const {
    if (options_.timeout > milliseconds(0)) return options_.timeout;
    return info().slow() ? kDefaultSlowTimeout : kDefaultTimeout;
  }
  milliseconds TimeToStart() const { return tilefuzz::TimeToStart(Timeout()); }
  // The first start shows how long one takes, so a device that hangs in the next is noticed sooner.
  milliseconds TimeToRestart() const {
    return Timeout() + kTimeoutsToStart * (first_start_ + kPauseBetweenTries);
  }
  Handle NextHandle() const { return static_cast<Handle>(descriptions_.size()); }

  // In terms of `inputs`, `into`, `memory_config` and `device`, which the adapter supplies.
  Answer<CallSource> SourceOf(const Step& step, std::span<const std::optional<Handle>> handles) {
    if (!info().calls_ttnn && !greeting_.calls_torch) return CallSource();
    const OpSpec& op = *FindOp(step.op);
    python::Lines into;
    while (step.preallocated && into.size() < step.output_count())
      into.push_back(Cat("into[", into.size(), "]"));
    handles = handles.first(handles.size() - into.size());
    python::Lines inputs;
    for (const std::optional<Handle>& input : handles)
      inputs.push_back(input ? Cat("inputs[", inputs.size(), "]") : "");
    if (greeting_.calls_torch) return CallSource{.torch = python::TorchCall(op, step.args, inputs)};

    tilefuzz::Call call = {{}, step.args, step.memory, step.dtype};
    for (const std::optional<Handle>& input : handles) {
      call.SkipInput();
      if (!input) continue;
      const auto [shape, placement] = Describe(*input);
      if (!shape || !placement)
        return Problem{Kind::kRefused,
                       "a target that calls TTNN must describe each tensor in full"};
      call.inputs.back() = {*shape, placement->dtype, placement->layout, placement->memory};
    }
    const bool has_memory = step.memory && !step.memory->on_host();
    const absl::StatusOr<std::string> source =
        python::TtnnCall(op, call, inputs, has_memory ? "memory_config" : "", into);
    if (!source.ok()) return Problem{Kind::kRefused, MessageOf(source.status())};
    const absl::StatusOr<std::string> definitions = python::DefinitionsOfCall(op);
    if (!definitions.ok()) return Problem{Kind::kUnsupported, MessageOf(definitions.status())};
    const bool has_saved_config =
        std::ranges::any_of(ConfigsOf(op, step.args), [](const described::Config* config) {
          return config->origin.source == described::Source::kSavedCase;
        });
    return CallSource{*source, *definitions,
                      has_saved_config || (!op.built_in && !op.description->code)};
  }

  absl::Status StartSupervisor() {
    std::vector<std::string> arguments = {options_.target};
    if (!options_.ttnn.empty()) arguments.push_back("release=" + options_.ttnn);
    if (!options_.ttsim.empty()) arguments.push_back("ttsim=" + options_.ttsim);
    for (size_t i = 0; options_.target == "torch" && i < options_.op_files.size(); ++i)
      arguments.push_back(Cat("op_file_", i, "=", options_.op_files[i]));
    arguments.insert(arguments.end(), options_.settings.begin(), options_.settings.end());
    ASSIGN_OR_RETURN(supervisor_, Supervisor::Start(PythonFor(options_), arguments, TimeToStart()));
    return absl::OkStatus();
  }

  absl::Status StartWorker(bool is_restart) {
    Answer<Message> message =
        supervisor_->StartWorker(is_restart ? TimeToRestart() : TimeToStart(), is_restart);
    if (!message.ok()) return Within("while starting", NotStarted(message.problem()));
    const std::optional<Problem> problem =
        is_restart ? ReadEmptyReply(*message) : KeepGreeting(*message);
    if (!problem) return absl::OkStatus();
    supervisor_->StopWorker();
    return NotStarted(*problem);
  }

  std::optional<Problem> KeepGreeting(const Message& message) {
    Answer<Greeting> greeting = ReadGreeting(message);
    if (!greeting.ok()) return greeting.problem();
    greeting_ = std::move(*greeting);
    return std::nullopt;
  }

  absl::Status TryRestart() {
    if (!supervisor_->responsive()) RETURN_IF_ERROR(StartSupervisor());
    if (needs_reset_ && !options_.reset_command.empty()) {
      RETURN_IF_ERROR(supervisor_->Reset(options_.reset_command, TimeToStart()));
    }
    return StartWorker(/*is_restart=*/true);
  }

  std::optional<Problem> Recover() {
    for (int tries = 1;; ++tries) {
      if (IsCutOff()) return Problem{Kind::kTargetLost, "there was no time to start a new worker"};
      const absl::Status status = TryRestart();
      needs_reset_ = !status.ok();
      if (status.ok()) return std::nullopt;
      if (tries == kRestartTries) {
        return ProblemFromText(Kind::kTargetLost, Cat("the target did not come back in ", tries,
                                                      " tries: ", MessageOf(status)));
      }
      std::this_thread::sleep_for(tries * kPauseBetweenTries);
    }
  }

  Answer<Message> Ask(const Message& request) {
    if (!supervisor_->has_worker()) {
      return Problem{Kind::kUnsupported, "the worker that held this case has ended"};
    }
    Answer<Message> reply = supervisor_->Ask(request, Timeout());
    if (reply.ok()) return reply;
    needs_reset_ = true;
    return ClassifyCrash(reply.problem());
  }

  // Markers in a dead worker's output tell a set-up problem or a hang from a crash, and name the
  // crash.
  Problem ClassifyCrash(Problem problem) const {
    if (problem.kind != Kind::kCrash) return problem;
    for (const auto& [kind, markers] :
         {std::pair(Kind::kUnsupported, &greeting_.unsupported_markers),
          std::pair(Kind::kHang, &greeting_.hang_markers),
          std::pair(Kind::kCrash, &greeting_.crash_markers)}) {
      if (const std::optional<std::string> line = supervisor_->log().FindMarker(*markers)) {
        return {kind, Cat(problem.message, " after ", *line), problem.detail};
      }
    }
    return problem;
  }

  // A worker whose device is gone or hung is replaced. The run ends only if the restart fails.
  Problem RestartIfNeeded(Problem problem) {
    if (problem.kind != Kind::kTargetLost && problem.kind != Kind::kHang) return problem;
    supervisor_->StopWorker();
    needs_reset_ = true;
    if (problem.kind == Kind::kTargetLost) problem.kind = Kind::kUnsupported;
    return problem;
  }

  Answer<Handle> MakeTensor(const Message& request, size_t count = 1) {
    Answer<Message> reply = Ask(request);
    if (!reply.ok()) return reply.problem();
    Answer<std::vector<Description>> made = ReadTensorReply(*reply, count);
    if (!made.ok()) return RestartIfNeeded(made.problem());
    const Handle handle = NextHandle();
    descriptions_.insert(descriptions_.end(), made->begin(), made->end());
    return handle;
  }

  WorkerOptions options_;
  std::unique_ptr<Supervisor> supervisor_;
  Greeting greeting_;
  milliseconds first_start_{0};
  bool needs_reset_ = false;
  std::optional<Problem> lost_;

  // Of the current case.
  bool moves_values_ = true;
  std::vector<Description> descriptions_;  // By handle.
};

}  // namespace

std::string PythonFor(const WorkerOptions& options) {
  if (!options.python.empty()) return options.python;
  std::optional<std::string> python;
  if (!options.ttnn.empty()) {
    python = PythonOfTtnn(options.ttnn);
  } else if (options.target == "torch") {
    if (!OwnPythonHas("torch")) python = PythonOfAnyTtnn();
  } else if (options.target == "ttnn-dry" || options.target == "ttnn-sim") {
    if (!OwnPythonHas("ttnn")) python = PythonOfTtnn(TestedTtnnRelease());
  }
  return python.value_or(OwnPython());
}

absl::StatusOr<std::unique_ptr<Target>> StartWorkerTarget(const WorkerOptions& options) {
  RETURN_IF_ERROR(CheckTargetName(options.target));
  if (IsPythonFile(options.target)) RETURN_IF_ERROR(ReadFile(options.target).status());
  UseForShippedOps(options);
  auto target = std::make_unique<WorkerTarget>(options);
  RETURN_IF_ERROR(Within(options.target, target->Start()));
  RETURN_IF_ERROR(target->AddOps());
  return target;
}

absl::StatusOr<std::vector<std::string>> LoadOpFileFor(WorkerOptions options,
                                                       const std::string& path) {
  // With no target in Python, that of torch is the likeliest to have what the file imports.
  if (options.target == kModelTarget) options.target = "torch";
  return LoadOpFile(OpFileOptionsFor(options, path));
}

void UseForShippedOps(WorkerOptions options) {
  if (options.target == kModelTarget || IsPythonFile(options.target)) options.target = "torch";
  SetPythonOfShippedOps([options] { return OpFileOptionsFor(options, ""); });
}

}  // namespace tilefuzz
