#include "targets/model/model_target.h"

#include <algorithm>
#include <new>

#include "core/tensor/number_format.h"
#include "core/version.h"
#include "device_model/host_transfer.h"
#include "ops/layout/convert.h"
#include "ops/matmul/multiply.h"
#include "ops/plan/device_op.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {
namespace {

Problem::Kind KindOf(DeviceError::Kind kind) {
  switch (kind) {
    case DeviceError::Kind::kRefused:
      return Problem::Kind::kRefused;
    case DeviceError::Kind::kOutOfL1:
      return Problem::Kind::kOutOfL1;
    case DeviceError::Kind::kOutOfDram:
      return Problem::Kind::kOutOfDram;
    case DeviceError::Kind::kMemoryViolation:
      return Problem::Kind::kMemoryViolation;
    case DeviceError::Kind::kHang:
      return Problem::Kind::kHang;
    case DeviceError::Kind::kTooLargeToModel:
      break;
  }
  return Problem::Kind::kUnsupported;
}

class ModelTarget : public Target {
 public:
  ModelTarget(const Faults& faults, std::optional<double> worker_seconds) : faults_(faults) {
    for (const DeviceFamily& family : DeviceFamilies()) {
      for (const DeviceOp& op : family.ops) {
        if (!FindOp(op.name)->is_users()) info_.ops.emplace_back(op.name);
      }
    }
    if (!worker_seconds) return;
    info_.seconds_per_case = *worker_seconds;
    info_.isolated = true;
    info_.reports_programs = false;
  }

  const TargetInfo& info() const override { return info_; }

  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    tensors_.clear();
    DeviceOptions device = {faults_, options.shapes_only, options.program_cache};
    if (options.stale_memory) device.stale = ToBfloat16(static_cast<float>(*options.stale_memory));
    device_.emplace(*options.chip, device);
    return std::nullopt;
  }

  Answer<Handle> Upload(const Input& input, const PackedTensor& values) override {
    return Attempt([&] {
      const Tensor tensor = tilefuzz::Upload(*device_, input.spec, values, input.padding);
      if (!input.spec.tiled()) return Keep(tensor);
      return Keep(View(tensor, layout::ShapeAfterTiling(faults_, tensor.shape())));
    });
  }

  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    DeviceCall call = {*device_, {}, step.args, step.memory, step.dtype};
    for (const std::optional<Handle>& input : inputs) {
      call.inputs.push_back(input ? std::optional(Find(*input)) : std::nullopt);
    }
    if (FindOp(step.op)->is_users())
      return Problem{Problem::Kind::kUnsupported, Cat("the model has another op named ", step.op)};
    return Attempt([&] {
      const auto first = static_cast<Handle>(tensors_.size());
      std::vector<Tensor> outputs = RunOp(step.op, call);
      Require(outputs.size() == step.output_count(), "the call has ", outputs.size(), " outputs");
      std::ranges::move(outputs, std::back_inserter(tensors_));
      return first;
    });
  }

  Description Describe(Handle handle) override {
    const Tensor& tensor = Find(handle);
    return {tensor.shape(), Description::Placement{tensor.padded_shape(), tensor.dtype(),
                                                   tensor.spec.layout, tensor.spec.memory}};
  }

  Answer<PackedTensor> Download(Handle handle) override {
    return Attempt([&] { return tilefuzz::Download(Find(handle)); });
  }

  void EndCase() override {
    tensors_.clear();
    device_.reset();
  }

  Activity activity() const override {
    if (!info_.reports_programs) return {};
    Activity activity = {.cache_hits = 0};
    for (const LaunchRecord& launch : device_->launches()) {
      if (std::ranges::count(activity.programs, launch.program) == 0) {
        activity.programs.push_back(launch.program);
      }
      activity.most_cores = std::max(activity.most_cores, launch.cores);
      *activity.cache_hits += launch.cache_hit ? 1 : 0;
    }
    return activity;
  }

 private:
  template <typename Action>
  auto Attempt(Action action) const -> Answer<decltype(action())> {
    try {
      return action();
    } catch (const DeviceError& error) {
      return Problem{KindOf(error.kind), error.what(), error.detail,
                     info_.reports_programs ? error.program : ""};
    } catch (const std::bad_alloc&) {
      return Problem{Problem::Kind::kUnsupported, "this machine ran out of memory"};
    } catch (const std::exception& error) {
      return Problem{Problem::Kind::kInternalError, error.what()};
    }
  }

  Handle Keep(Tensor tensor) {
    tensors_.push_back(std::move(tensor));
    return static_cast<Handle>(tensors_.size() - 1);
  }
  const Tensor& Find(Handle handle) const { return tensors_.at(static_cast<size_t>(handle)); }

  TargetInfo info_ = {.name = "model",
                      .version = std::string(kVersion),
                      .validates_placement = true,
                      .fills_padding = true,
                      .has_program_cache = true,
                      .fills_free_memory = true,
                      .poisons_free_memory = true,
                      .shipped_configs = matmul::kReuseConfig,
                      .takes_large_shapes = true,
                      .skips_kernels = true,
                      .detects_hangs = true,
                      .reports_programs = true,
                      .keeps_natural_dtype = true,
                      .fits_free_l1 = true,
                      .repeats_undetermined_values = true};
  Faults faults_;
  std::optional<Device> device_;
  std::vector<Tensor> tensors_;  // Freed before the device.
};

}  // namespace

std::unique_ptr<Target> MakeModelTarget(const Faults& faults,
                                        std::optional<double> worker_seconds) {
  return std::make_unique<ModelTarget>(faults, worker_seconds);
}

}  // namespace tilefuzz
