#include "sweeps/settings/target_choice.h"

#include "targets/model/model_target.h"
#include "targets/ttnn/cardless_target.h"
#include "targets/worker/ttnn_releases.h"
#include "targets/worker/worker_target.h"

namespace tilefuzz {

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
  if (choice.name == kModelTarget) {
    const Faults faults = Faults::FromNames(choice.faults).value();
    return TargetPool::Start([&] { return MakeModelTarget(faults); }, jobs);
  }
  const WorkerOptions worker = {.target = choice.name,
                                .python = choice.python,
                                .ttnn = choice.ttnn,
                                .ttsim = choice.ttsim,
                                .timeout = choice.timeout.value_or(std::chrono::milliseconds(0)),
                                .reset_command = choice.reset_command};
  const bool is_cardless = choice.name == "ttnn-dry" || choice.name == "ttnn-sim";
  const auto start = is_cardless ? StartCardlessTtnn : StartWorkerTarget;
  return TargetPool::Start([&] { return start(worker); }, jobs);
}

std::string FlagsOf(const TargetChoice& choice) {
  std::string flags;
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) flags += Cat(" ", flag, " ", ShellQuote(value));
  };
  add("--target", choice.name == kModelTarget ? "" : choice.name);
  add("--inject", Join(choice.faults, ","));
  add("--python", choice.python);
  add("--ttnn", choice.ttnn);
  add("--ttsim", choice.ttsim);
  add("--timeout", choice.timeout ? Cat(choice.timeout->count(), "ms") : "");
  add("--reset-command", choice.reset_command);
  return flags;
}

}  // namespace tilefuzz
