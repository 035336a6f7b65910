#include "sweeps/settings/target_choice.h"

#include "core/file.h"
#include "targets/model/model_target.h"
#include "targets/ttnn/ttnn_target.h"
#include "targets/worker/ttnn_releases.h"
#include "targets/worker/worker_target.h"

namespace tilefuzz {
namespace {

WorkerOptions WorkerOptionsOf(const TargetChoice& choice) {
  return {.target = choice.name,
          .python = choice.python,
          .ttnn = choice.ttnn,
          .ttsim = choice.ttsim,
          .op_files = choice.op_files,
          .timeout = choice.timeout.value_or(std::chrono::milliseconds(0)),
          .reset_command = choice.reset_command};
}

}  // namespace

absl::StatusOr<std::vector<std::string>> LoadOpFiles(const TargetChoice& choice) {
  UseForShippedOps(WorkerOptionsOf(choice));
  std::vector<std::string> all;
  for (const std::string& path : choice.op_files) {
    ASSIGN_OR_RETURN(const std::vector<std::string> ops,
                     LoadOpFileFor(WorkerOptionsOf(choice), path));
    if (ops.empty()) return Invalid(path, " describes no op and no config; see docs/your-op.md");
    all.insert(all.end(), ops.begin(), ops.end());
  }
  return all;
}

absl::StatusOr<bool> LoadOpsOfTarget(const TargetChoice& choice) {
  if (!IsPythonFile(choice.name) || !ReadFile(choice.name).ok()) return false;
  const absl::StatusOr<std::vector<std::string>> ops =
      LoadOpFileFor(WorkerOptionsOf(choice), choice.name);
  // Starting the target reports why it cannot be imported.
  if (absl::IsUnavailable(ops.status())) return false;
  RETURN_IF_ERROR(ops.status());
  return !ops->empty();
}

absl::Status CheckTargetChoice(const TargetChoice& choice) {
  if (!choice.ttnn.empty()) RETURN_IF_ERROR(Within("--ttnn", CheckTtnnRelease(choice.ttnn)));
  if (choice.name == kModelTarget)
    return Within("--inject", Faults::FromNames(choice.faults).status());
  RETURN_IF_ERROR(Within("--target", CheckTargetName(choice.name)));
  if (!choice.faults.empty()) return Invalid("--inject: only the model has faults to switch on");
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const TargetChoice& choice, int jobs) {
  RETURN_IF_ERROR(CheckTargetChoice(choice));
  RETURN_IF_ERROR(LoadOpFiles(choice).status());
  if (choice.name == kModelTarget) {
    const Faults faults = Faults::FromNames(choice.faults).value();
    return TargetPool::Start([&] { return MakeModelTarget(faults); }, jobs);
  }
  const WorkerOptions worker = WorkerOptionsOf(choice);
  const bool is_ttnn = choice.name.starts_with("ttnn") && !IsPythonFile(choice.name);
  const auto start = is_ttnn ? StartTtnn : StartWorkerTarget;
  return TargetPool::Start([&] { return start(worker); }, jobs);
}

std::string FlagsOf(const TargetChoice& choice) {
  std::string flags;
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) flags += Cat(" ", flag, " ", ShellQuote(value));
  };
  add("--target", choice.name == kModelTarget ? "" : choice.name);
  add("--inject", Join(choice.faults, ","));
  for (const std::string& path : choice.op_files) add("--op-file", path);
  add("--python", choice.python);
  add("--ttnn", choice.ttnn);
  add("--ttsim", choice.ttsim);
  add("--timeout", choice.timeout ? Cat(choice.timeout->count(), "ms") : "");
  add("--reset-command", choice.reset_command);
  return flags;
}

}  // namespace tilefuzz
