// The modelled accelerator: it allocates tensors and launches programs. One lives for one case.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/tensor/chip.h"
#include "device_model/allocator.h"
#include "device_model/faults.h"
#include "device_model/program.h"
#include "device_model/tensor.h"

namespace tilefuzz {

struct DeviceOptions {
  Faults faults;
  bool shapes_only = false;  // Validate, plan and allocate, but move no data.
  bool program_cache = true;
  uint16_t stale = kPoisonPair;  // What every two bytes of free DRAM and L1 hold.
};

struct LaunchRecord {
  std::string program;
  int cores = 0;
  bool cache_hit = false;
};

// Must outlive its tensors, and `chip` must outlive it.
class Device {
 public:
  static constexpr int kMaxCircularBuffers = 32;

  explicit Device(const Chip& chip, const DeviceOptions& options = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const Chip& chip() const { return chip_; }
  const Faults& faults() const { return options_.faults; }
  bool shapes_only() const { return options_.shapes_only; }

  // Refuses an invalid spec.
  void Validate(const TensorSpec& spec) const;
  // Validates, and throws kOutOfL1 or kOutOfDram if there is no gap for it.
  Tensor Allocate(const TensorSpec& spec);

  // Circular buffers are stacked from the bottom of L1 and unknown to the allocator. This is the
  // room that they have below the lowest tensor, if one of `bytes_per_bank` were allocated first.
  // Negative if that would not fit.
  int64_t RoomForCircularBuffers(int64_t bytes_per_bank = 0) const;

  // Throws kOutOfL1 if the circular buffers do not fit. On a cache hit the stored program runs,
  // with this one's addresses and work.
  void Launch(Program program);

  const std::vector<LaunchRecord>& launches() const { return launches_; }

 private:
  Allocator& AllocatorOf(Buffer buffer) { return buffer == Buffer::kL1 ? l1_ : dram_; }
  int64_t CheckCircularBuffers(const CompiledProgram& compiled) const;
  std::vector<BoundOperand> Bind(const CompiledProgram& compiled, const Program& program,
                                 const std::vector<int64_t>& addresses) const;
  void RunOnCores(const CompiledProgram& compiled, std::span<const BoundOperand> operands,
                  std::span<const CoreWork> work, int64_t buffer_bytes) const;

  const Chip& chip_;
  DeviceOptions options_;
  Allocator l1_;
  Allocator dram_;
  std::vector<Allocation*> live_;
  std::unordered_map<uint64_t, CompiledProgram> cache_;
  std::vector<LaunchRecord> launches_;
};

}  // namespace tilefuzz
