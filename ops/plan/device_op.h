// An op on the device model is a host function: it validates, derives the output's spec, allocates,
// picks a variant, splits the work over cores and launches programs. It shares no code with the
// op's spec.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/args.h"
#include "device_model/device.h"

namespace tilefuzz {

struct DeviceCall {
  Device& device;
  std::vector<std::optional<Tensor>> inputs;
  Args args;  // With all defaults filled in.
  std::optional<MemoryConfig> memory;
  std::optional<DType> dtype;

  bool Has(size_t i) const { return i < inputs.size() && inputs[i].has_value(); }
  const Tensor& input(size_t i) const { return inputs.at(i).value(); }
  const Faults& faults() const { return device.faults(); }
};

enum class HostInputs : uint8_t {
  kRefused,
  kRoundTrip,  // The input is uploaded for the op, and the output is left on the host.
  kHandledByOp,
};

struct DeviceOp {
  std::string_view name;
  std::function<Tensor(const DeviceCall&)> run;
  HostInputs host_inputs = HostInputs::kRefused;
  // In place of `run`, for an op with several outputs.
  std::function<std::vector<Tensor>(const DeviceCall&)> run_for_outputs;
};

struct DeviceFamily {
  std::vector<DeviceOp> ops;
  // The name of each program that its plans can launch. The gate fails if one never runs.
  std::vector<std::string> variants;
};

std::span<const DeviceFamily> DeviceFamilies();

// Runs the op of that name, and checks that every page of its outputs was written.
std::vector<Tensor> RunOp(std::string_view name, const DeviceCall& call);

// A plan keeps its circular buffers within this, however large the tensors, and keeps temporary
// tensors in DRAM. In return an output defaults to L1 only if this much stays free.
inline constexpr int64_t kWorkingSpaceBytes = int64_t{512} << 10;

// The output's spec: as `natural` says, but with the dtype and memory that the step asks for. If it
// asks for no memory, natural.memory is preferred. Its shards are resized to the shape, and it
// falls back to interleaved L1 and then to DRAM if it is invalid or leaves too little room.
TensorSpec OutputSpec(const DeviceCall& call, TensorSpec natural);

// Counted from the front, or refused. A scalar has dim 0, also named -1.
int DimFromFront(int64_t dim, int rank);

void RequireFloat(const Tensor& tensor);

}  // namespace tilefuzz
