#include "targets/ttnn/cardless_target.h"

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

struct Device {
  bool simulated = false;
  int columns = 0;
  int rows = 0;
  int64_t l1_bank_bytes = 0;  // Tells Wormhole from Blackhole.

  auto operator<=>(const Device&) const = default;
};

Device DeviceFor(const Chip& chip, bool simulated) {
  return {simulated, chip.columns, chip.rows, chip.l1.bank_bytes};
}

class CardlessTarget final : public Target {
 public:
  explicit CardlessTarget(WorkerOptions options) : options_(std::move(options)) {}

  // No case has named a chip yet, so the worker opens one that it has, and says which.
  absl::Status Start() {
    ASSIGN_OR_RETURN(std::unique_ptr<Target> worker, StartWorkerTarget(OptionsFor(simulates())));
    info_ = worker->info();
    info_.has_mock_device = simulates();
    const Chip chip = LoadChip(info_.chip).value_or(DefaultChip());
    workers_.emplace(DeviceFor(chip, simulates()), std::move(worker));
    return absl::OkStatus();
  }

  const TargetInfo& info() const override { return info_; }

  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    const Device device = DeviceFor(*options.chip, simulates() && !options.shapes_only);
    auto worker = workers_.find(device);
    if (worker == workers_.end()) {
      if (!has_begun_) workers_.clear();  // The first was opened for a chip that may never come.
      worker = workers_.emplace(device, StartFor(device)).first;
    }
    has_begun_ = true;
    current_ = worker->second.ok() ? worker->second->get() : nullptr;
    if (current_ != nullptr) return current_->BeginCase(options);
    // The cases of other chips can still run.
    return ProblemFromText(Problem::Kind::kUnsupported,
                           Cat(options.chip->name, ": ", MessageOf(worker->second.status())));
  }

  Answer<Handle> Upload(const Input& tensor, const HostTensor& values) override {
    return current_->Upload(tensor, values);
  }

  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    return current_->Call(step, inputs);
  }

  Description Describe(Handle tensor) override { return current_->Describe(tensor); }

  Answer<HostTensor> Download(Handle tensor) override { return current_->Download(tensor); }

  void Restart() override {
    for (auto& [device, worker] : workers_) {
      if (worker.ok()) (*worker)->Restart();
    }
  }

 private:
  bool simulates() const { return options_.target == "ttnn-sim"; }

  WorkerOptions OptionsFor(bool simulated) const {
    WorkerOptions options = options_;
    options.target = simulated ? "ttnn-sim" : "ttnn-dry";
    if (simulated && options.timeout.count() == 0) options.timeout = kDefaultSimulatorTimeout;
    return options;
  }

  absl::StatusOr<std::unique_ptr<Target>> StartFor(const Device& device) const {
    WorkerOptions options = OptionsFor(device.simulated);
    options.settings = {Cat("grid=", device.columns, "x", device.rows),
                        Cat("l1_bank_bytes=", device.l1_bank_bytes)};
    return StartWorkerTarget(options);
  }

  WorkerOptions options_;
  TargetInfo info_;
  std::map<Device, absl::StatusOr<std::unique_ptr<Target>>> workers_;
  Target* current_ = nullptr;
  bool has_begun_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Target>> StartCardlessTtnn(const WorkerOptions& options) {
  auto target = std::make_unique<CardlessTarget>(options);
  RETURN_IF_ERROR(target->Start());
  return target;
}

}  // namespace tilefuzz
