#include "device_model/device.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/case/limits.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"

namespace tilefuzz {
namespace {

// No kernel takes more steps than a matmul, which pairs each page of one operand with each of
// another. The floor covers kernels that move single elements.
int64_t StepBudget(std::span<const BoundOperand> operands) {
  int64_t bytes = 0;
  for (const BoundOperand& operand : operands) {
    bytes += operand.map->grid().pages() * operand.map->stride();
  }
  return (int64_t{1} << 22) + 256 * bytes;
}

}  // namespace

Device::Device(const Chip& chip, const DeviceOptions& options)
    : chip_(chip),
      options_(options),
      l1_(chip.l1.first_address, chip.l1.bank_bytes, Allocator::From::kTop),
      dram_(chip.dram.first_address, chip.dram.bank_bytes, Allocator::From::kBottom) {}

void Device::Validate(const TensorSpec& spec) const {
  Require(CheckFormat(spec));
  if (!spec.memory.sharded()) return;
  Require(CheckShardShape(spec));
  TensorSpec counted = spec;
  if (faults().on("block-grid-axes-not-swapped"))
    counted.memory.orientation = Orientation::kRowMajor;
  if (!faults().on("surplus-shards-dropped")) Require(CheckShardCount(counted));
  Require(CheckCores(spec, chip_));
}

Tensor Device::Allocate(const TensorSpec& spec) {
  Validate(spec);
  auto map = std::make_shared<const PageMap>(spec, chip_);
  if (spec.memory.on_host() || map->grid().pages() == 0) {
    const int64_t bytes = map->grid().pages() * map->stride();
    return {spec, std::make_shared<Allocation>(std::move(map), 0, bytes)};
  }
  const Buffer buffer = spec.memory.buffer;
  const int64_t bytes = BytesPerBank(spec, chip_);
  const std::optional<int64_t> address = AllocatorOf(buffer).Allocate(bytes);
  if (!address) {
    const Memory& memory = chip_.memory(buffer);
    throw DeviceError(
        buffer == Buffer::kL1 ? DeviceError::Kind::kOutOfL1 : DeviceError::Kind::kOutOfDram,
        Cat("out of memory: no gap of ", bytes, " bytes in each of ", memory.banks, " ", buffer,
            " banks of ", memory.usable_bytes()));
  }
  const auto release = [this, buffer](Allocation* allocation) {
    AllocatorOf(buffer).Free(allocation->address());
    std::erase(live_, allocation);
    delete allocation;
  };
  std::shared_ptr<Allocation> allocation(
      new Allocation(std::move(map), *address, bytes, options_.stale), release);
  live_.push_back(allocation.get());
  // The case's limits cover only inferred outputs, and a fault may plan a larger one.
  if (!shapes_only() && spec.shape.elements() > kMaxElementsWithValues) {
    throw DeviceError(
        DeviceError::Kind::kTooLargeToModel,
        Cat("the op makes a tensor of ", spec.shape, ", which is over the limit of ",
            WithCommas(kMaxElementsWithValues), " elements with values; try --shapes-only"));
  }
  return {spec, std::move(allocation)};
}

int64_t Device::RoomForCircularBuffers(int64_t bytes_per_bank) const {
  int64_t lowest = l1_.lowest_address();
  if (bytes_per_bank > 0) lowest = std::min(lowest, l1_.Find(bytes_per_bank).value_or(-1));
  return lowest - chip_.l1.first_address;
}

void Device::Launch(Program program) {
  if (program.work_.empty()) return;
  std::vector<int64_t> addresses = program.compiled_.addresses;
  if (!options_.program_cache) cache_.clear();
  const auto [entry, is_new] =
      cache_.try_emplace(program.key_.hash(), std::move(program.compiled_));
  const CompiledProgram& compiled = entry->second;
  if (faults().on("cache-keeps-addresses")) addresses = compiled.addresses;
  launches_.push_back({program.name_, static_cast<int>(program.work_.size()), !is_new});
  try {
    const int64_t buffer_bytes = CheckCircularBuffers(compiled);
    if (shapes_only()) return;
    RunOnCores(compiled, Bind(compiled, program, addresses), program.work_, buffer_bytes);
  } catch (DeviceError& error) {
    error.program = program.name_;
    throw;
  }
}

int64_t Device::CheckCircularBuffers(const CompiledProgram& compiled) const {
  Require(compiled.buffers.size() <= kMaxCircularBuffers, "a program has more than ",
          kMaxCircularBuffers, " circular buffers");
  int64_t bytes = 0;
  for (const auto& [page_bytes, pages] : compiled.buffers) {
    Require(page_bytes >= 0 && pages > 0, "a circular buffer has no pages");
    bytes += RoundUp(page_bytes * pages, chip_.granularity);
  }
  if (bytes <= RoomForCircularBuffers()) return bytes;
  const int64_t end = chip_.l1.first_address + bytes;
  throw DeviceError(
      DeviceError::Kind::kOutOfL1, "circular buffers do not fit in L1",
      end > chip_.l1.bank_bytes
          ? Cat("they grow to ", end, ", beyond its size of ", chip_.l1.bank_bytes)
          : Cat("they grow to ", end, ", and clash with a tensor at ", l1_.lowest_address()));
}

std::vector<BoundOperand> Device::Bind(const CompiledProgram& compiled, const Program& program,
                                       const std::vector<int64_t>& addresses) const {
  std::vector<BoundOperand> operands;
  operands.reserve(compiled.page_maps.size());
  for (size_t i = 0; i < compiled.page_maps.size(); ++i) {
    const PageMap* map = compiled.page_maps[i].get();
    const auto found = std::ranges::find_if(live_, [&](const Allocation* allocation) {
      return allocation->address() == addresses.at(i) &&
             allocation->map()->buffer() == map->buffer();
    });
    Allocation* const allocation = found == live_.end() ? nullptr : *found;
    operands.push_back({map, allocation, std::ranges::count(program.outputs_, allocation) > 0});
  }
  return operands;
}

// Cores synchronise only between programs, so they can run one after another in the same memory.
void Device::RunOnCores(const CompiledProgram& compiled, std::span<const BoundOperand> operands,
                        std::span<const CoreWork> work, int64_t buffer_bytes) const {
  const Storage l1(buffer_bytes, options_.stale);
  std::vector<CircularBuffer> empty_buffers;
  empty_buffers.reserve(compiled.buffers.size());
  int64_t offset = 0;
  for (const auto& [page_bytes, pages] : compiled.buffers) {
    empty_buffers.emplace_back(l1.bytes().Sub(offset, page_bytes * pages), page_bytes, pages);
    offset += RoundUp(page_bytes * pages, chip_.granularity);
  }
  const int64_t step_budget = StepBudget(operands);
  std::vector<CircularBuffer> buffers;
  std::vector<Kernel> kernels;
  kernels.reserve(compiled.kernels.size());
  for (const CoreWork& share : work) {
    const auto [x, y] = share.core;
    Require(x >= 0 && x < chip_.columns && y >= 0 && y < chip_.rows, "there is no core ",
            share.core);
    if (&share != work.data()) l1.bytes().FillPairs(options_.stale);
    buffers = empty_buffers;
    Core core(y * chip_.columns + x, share.work, operands, buffers, faults(), step_budget);
    kernels.clear();
    for (const auto& start : compiled.kernels) kernels.push_back(start(core));
    try {
      core.Run(kernels);
    } catch (DeviceError& error) {
      error.detail = Cat("on core ", share.core, error.detail.empty() ? "" : ", ", error.detail);
      throw;
    }
  }
}

}  // namespace tilefuzz
