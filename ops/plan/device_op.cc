#include "ops/plan/device_op.h"

#include <algorithm>

#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "device_model/host_transfer.h"

namespace tilefuzz {
namespace {

const DeviceOp& FindDeviceOp(std::string_view name) {
  for (const DeviceFamily& family : DeviceFamilies()) {
    const auto found = std::ranges::find(family.ops, name, &DeviceOp::name);
    if (found != family.ops.end()) return *found;
  }
  Refuse("the model has no op named ", name);
}

Tensor RunThroughDevice(const DeviceOp& op, DeviceCall call) {
  const MemoryConfig wanted = call.memory.value_or(call.input(0).spec.memory);
  if (call.input(0).spec.memory.on_host()) {
    call.inputs[0] = MoveAcrossHost(call.device, call.input(0), {});
  }
  if (!wanted.on_host()) return op.run(call);
  call.memory = MemoryConfig();
  return MoveAcrossHost(call.device, op.run(call), wanted);
}

bool IsValidAndLeavesRoom(const Device& device, const TensorSpec& spec) {
  const Chip& chip = device.chip();
  if (spec.memory.on_host() || !CheckPlacement(spec, chip).ok()) return false;
  const int64_t bytes = BytesPerBank(spec, chip);
  return spec.memory.buffer == Buffer::kL1
             ? device.RoomForCircularBuffers(bytes) >= kWorkingSpaceBytes
             : bytes <= chip.dram.usable_bytes() / 4;
}

}  // namespace

std::vector<Tensor> RunOp(std::string_view name, const DeviceCall& call) {
  const DeviceOp& op = FindDeviceOp(name);
  const bool touches_host =
      (call.memory && call.memory->on_host()) ||
      std::ranges::any_of(call.inputs, [](const auto& x) { return x && x->spec.memory.on_host(); });
  Require(!touches_host || op.host_inputs != HostInputs::kRefused,
          "the op's tensors must be on the device");
  std::vector<Tensor> outputs;
  if (op.run_for_outputs) {
    outputs = op.run_for_outputs(call);
  } else {
    outputs.push_back(touches_host && op.host_inputs == HostInputs::kRoundTrip
                          ? RunThroughDevice(op, call)
                          : op.run(call));
  }
  for (const Tensor& output : outputs) {
    Require(output.shape().rank() <= kMaxRank, "the output's rank is over ", kMaxRank);
    if (!call.device.shapes_only()) output.allocation->CheckWritten();
  }
  return outputs;
}

TensorSpec OutputSpec(const DeviceCall& call, TensorSpec natural) {
  TensorSpec spec = std::move(natural);
  spec.dtype = call.dtype.value_or(spec.tiled() ? spec.dtype : RowMajorDType(spec.dtype));
  Require(CheckFormat({spec.shape, spec.dtype, spec.layout, {}}));
  if (call.memory) {
    spec.memory = *call.memory;
    call.device.Validate(spec);
    return spec;
  }
  if (IsValidAndLeavesRoom(call.device, spec)) return spec;
  if (spec.memory.sharded() && spec.memory.strategy != Strategy::kNd) {
    spec.memory.shard_shape = SmallestShardShape(spec);
    if (IsValidAndLeavesRoom(call.device, spec)) return spec;
  }
  spec.memory = {.buffer = spec.memory.buffer};
  if (!IsValidAndLeavesRoom(call.device, spec)) spec.memory = {};
  return spec;
}

int DimFromFront(int64_t dim, int rank) {
  const int dims = std::max(rank, 1);
  Require(dim >= -dims && dim < dims, "dim ", dim, " is out of range for rank ", rank);
  return static_cast<int>((dim + dims) % dims);
}

void RequireFloat(const Tensor& tensor) {
  Require(!IsInteger(tensor.dtype()), "the op takes only float dtypes");
}

}  // namespace tilefuzz
