#include "cli/setup.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>

#include "targets/model_target.h"
#include "targets/worker_target.h"

namespace tilefuzz::cli {
namespace {

std::atomic<bool> interrupted = false;

absl::StatusOr<TargetFactory> FactoryFor(const Options& options) {
  if (options.target.empty() || options.target == "model") {
    const absl::StatusOr<Faults> faults = Faults::FromNames(options.faults);
    if (!faults.ok()) return Within("--inject", faults.status());
    return [faults = *faults] { return MakeModelTarget(faults); };
  }
  constexpr std::array<std::string_view, 6> kTargets = {"model",    "torch",    "ttnn",
                                                        "ttnn-dry", "ttnn-sim", "FILE.py"};
  if (!options.target.ends_with(".py") && std::ranges::count(kTargets, options.target) == 0) {
    return Invalid("--target: ", NotOneOf(options.target, kTargets));
  }
  if (!options.faults.empty()) return Invalid("--inject: only the model has faults to switch on");
  const WorkerOptions worker = {options.target, options.python, options.ttsim,
                                options.timeout.value_or(std::chrono::milliseconds(0)),
                                options.reset_command};
  return [worker] { return StartWorkerTarget(worker); };
}

}  // namespace

ExitStatus Complain(const absl::Status& error) {
  std::cerr << Cat("tilefuzz: ", Printable(MessageOf(error)), "\n");
  return absl::IsUnavailable(error) ? ExitStatus::kNotChecked : ExitStatus::kBadInput;
}

ExitStatus MoreSerious(ExitStatus a, ExitStatus b) {
  constexpr std::array kOrder = {ExitStatus::kInterrupted, ExitStatus::kBadInput,
                                 ExitStatus::kFinding, ExitStatus::kNotChecked, ExitStatus::kClean};
  return std::ranges::find(kOrder, a) < std::ranges::find(kOrder, b) ? a : b;
}

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool Interrupted() { return interrupted; }

absl::StatusOr<PropertySet> WantedProperties(const Options& options) {
  PropertySet properties = options.properties.empty() ? PropertySet::All() : PropertySet();
  for (const std::string& name : options.properties) {
    const std::optional<Property> property = FromName<Property>(name);
    if (!property) return Invalid("--properties: ", NotOneOf(name, EnumNames(Property())));
    properties.Add(*property);
  }
  return properties;
}

absl::StatusOr<GeneratorSettings> WantedCases(const Options& options) {
  GeneratorSettings settings = {.ops = options.ops,
                                .max_elements = options.max_elements.value_or(kDefaultMaxElements),
                                .shapes_only = options.shapes_only};
  for (const std::string& op : options.ops) {
    if (FindOp(op) == nullptr) return Invalid("--op: ", NotOneOf(op, OpNames()));
  }
  if (!options.where.empty()) {
    absl::StatusOr<Expression> where = Expression::Parse(options.where);
    if (!where.ok()) return Within("--where", where.status());
    settings.where = *std::move(where);
  }
  if (!options.chip.empty()) {
    absl::StatusOr<Chip> chip = LoadChip(options.chip);
    if (!chip.ok()) return Within("--chip", chip.status());
    settings.chip = *std::move(chip);
    settings.chip_reference = options.chip;
  }
  return settings;
}

absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const Options& options, int jobs) {
  ASSIGN_OR_RETURN(const TargetFactory factory, FactoryFor(options));
  return TargetPool::Start(factory, jobs);
}

std::string ReplayCommand(const Options& options) {
  std::string command = Cat(ShellQuote(options.program), " replay");
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) command += Cat(" ", flag, " ", ShellQuote(value));
  };
  add("--target", options.target == "model" ? "" : options.target);
  add("--inject", Join(options.faults, ","));
  add("--properties", Join(options.properties, ","));
  add("--python", options.python);
  add("--ttsim", options.ttsim);
  add("--timeout", options.timeout ? Cat(options.timeout->count(), "ms") : "");
  add("--reset-command", options.reset_command);
  return command;
}

}  // namespace tilefuzz::cli
