#include "targets/ttnn/ttnn_target.h"

#include <algorithm>
#include <compare>
#include <map>
#include <utility>

#include "targets/worker/messages.h"

namespace tilefuzz {
namespace {

// The watchdog detects hangs by simulated clocks, whatever the machine's load. This timeout only
// covers a stuck watchdog.
constexpr std::chrono::hours kDefaultSimulatorTimeout(1);
// The device waits for a compiler, so one that hangs is given up sooner than the device would be.
constexpr std::chrono::minutes kCompilerTimeout(1);

constexpr std::string_view kOwnDevice = "ttnn";
constexpr std::string_view kMock = "ttnn-dry";
constexpr std::string_view kSimulator = "ttnn-sim";

struct Device {
  std::string_view target;
  int columns = 0;
  int rows = 0;
  int64_t l1_bank_bytes = 0;  // Tells Wormhole from Blackhole.

  auto operator<=>(const Device&) const = default;
};

Device DeviceFor(std::string_view target, const Chip& chip) {
  if (target == kOwnDevice) return {target};
  return {target, chip.columns, chip.rows, chip.l1.bank_bytes};
}

std::vector<std::string> SettingsFor(const Chip& chip) {
  return {Cat("grid=", chip.columns, "x", chip.rows), Cat("l1_bank_bytes=", chip.l1.bank_bytes)};
}

class TtnnTarget final : public Target {
 public:
  explicit TtnnTarget(WorkerOptions options) : options_(std::move(options)) {}

  // No case has named a chip yet, so the worker opens one that it has, and says which.
  absl::Status Start() {
    ASSIGN_OR_RETURN(std::unique_ptr<Target> worker,
                     StartWorkerTarget(OptionsFor(options_.target)));
    info_ = worker->info();
    info_.has_mock_device = options_.target == kSimulator;
    info_.compiles_kernels = info_.computes_values;
    const Chip chip = LoadChip(info_.chip).value_or(DefaultChip());
    workers_.emplace(DeviceFor(options_.target, chip), std::move(worker));
    return absl::OkStatus();
  }

  const TargetInfo& info() const override { return info_; }

  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    const bool is_dry = info_.has_mock_device && options.shapes_only;
    const Worker& worker =
        WorkerFor(is_dry ? kMock : std::string_view(options_.target), *options.chip);
    current_ = worker.ok() ? worker->get() : nullptr;
    if (current_ != nullptr) return current_->BeginCase(options);
    // The cases of other chips can still run.
    return ProblemFromText(Problem::Kind::kUnsupported,
                           Cat(options.chip->name, ": ", MessageOf(worker.status())));
  }

  Answer<Handle> Upload(const Input& tensor, const PackedTensor& values) override {
    return current_->Upload(tensor, values);
  }

  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    return current_->Call(step, inputs);
  }

  Description Describe(Handle tensor) override { return current_->Describe(tensor); }

  Answer<PackedTensor> Download(Handle tensor) override { return current_->Download(tensor); }

  void Restart() override {
    for (auto& [device, worker] : workers_) {
      if (worker.ok()) (*worker)->Restart();
    }
  }

  Target* MockDevice(const Chip& chip) override {
    const Worker& worker = WorkerFor(kMock, chip);
    return worker.ok() ? worker->get() : nullptr;
  }

  std::unique_ptr<Target> StartCompiler(const Chip& chip) const override {
    if (options_.target != kOwnDevice) return nullptr;
    WorkerOptions options = options_;
    options.settings = SettingsFor(chip);
    options.settings.emplace_back("only_compiles=1");
    options.timeout = kCompilerTimeout;
    options.reset_command.clear();
    Worker worker = StartWorkerTarget(options);
    return worker.ok() ? *std::move(worker) : nullptr;
  }

 private:
  using Worker = absl::StatusOr<std::unique_ptr<Target>>;

  WorkerOptions OptionsFor(std::string_view target) const {
    WorkerOptions options = options_;
    options.target = target;
    if (target == kSimulator && options.timeout.count() == 0)
      options.timeout = kDefaultSimulatorTimeout;
    if (options_.target == kOwnDevice && target == kMock) {
      options.python = PythonFor(options_);
      options.reset_command.clear();
    }
    return options;
  }

  const Worker& WorkerFor(std::string_view target, const Chip& chip) {
    // The first was opened for a chip that may never come.
    if (!std::exchange(has_begun_, true) && !workers_.contains(DeviceFor(options_.target, chip)))
      workers_.clear();
    const Device device = DeviceFor(target, chip);
    auto worker = workers_.find(device);
    if (worker == workers_.end()) {
      WorkerOptions options = OptionsFor(target);
      options.settings = SettingsFor(chip);
      worker = workers_.emplace(device, StartWorkerTarget(options)).first;
    }
    return worker->second;
  }

  WorkerOptions options_;
  TargetInfo info_;
  std::map<Device, Worker> workers_;
  Target* current_ = nullptr;
  bool has_begun_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Target>> StartTtnn(const WorkerOptions& options) {
  auto target = std::make_unique<TtnnTarget>(options);
  RETURN_IF_ERROR(target->Start());
  return target;
}

}  // namespace tilefuzz
