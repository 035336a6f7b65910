// One worker core, as its kernels see it. Every access is checked.
#pragma once

#include <coroutine>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "device_model/circular_buffer.h"
#include "device_model/faults.h"
#include "device_model/kernel.h"
#include "device_model/strided.h"
#include "device_model/tensor.h"

namespace tilefuzz {

// A program's n-th tensor, and its n-th circular buffer.
enum class OperandId : int {};
enum class BufferId : int {};

// A core's run-time arguments: a run of whatever units the program counts in.
struct Work {
  struct Iterator {
    int64_t operator*() const { return unit; }
    void operator++() { ++unit; }
    bool operator!=(const Iterator& last) const { return unit < last.unit; }

    int64_t unit;
  };
  Iterator begin() const { return {first}; }
  Iterator end() const { return {first + count}; }

  int64_t first = 0;
  int64_t count = 0;
};

// An operand's page map, which is part of the program, and the memory that is now at its address.
struct BoundOperand {
  const PageMap* map = nullptr;
  Allocation* allocation = nullptr;
  bool writable = false;
};

class Core {
 public:
  // What `co_await` is given. It yields the pages that were asked for.
  struct Request {
    bool await_ready() const { return room ? buffer->HasRoom(pages) : buffer->HasPages(pages); }
    void await_suspend(std::coroutine_handle<> /*kernel*/) const { core->waiting_ = *this; }
    Bytes await_resume() const { return room ? buffer->Back(pages) : buffer->Front(pages); }

    Core* core = nullptr;
    CircularBuffer* buffer = nullptr;
    int64_t pages = 0;
    bool room = false;
  };

  Core(int l1_bank, Work work, std::span<const BoundOperand> operands,
       std::span<CircularBuffer> buffers, const Faults& faults, int64_t step_budget)
      : l1_bank_(l1_bank),
        work_(work),
        operands_(operands),
        buffers_(buffers),
        faults_(faults),
        steps_left_(step_budget) {}

  // Resumes the kernels in turn until all have ended. When none can advance, that is a hang.
  void Run(std::span<Kernel> kernels);

  Work work() const { return work_; }
  const Faults& faults() const { return faults_; }

  // The producer reserves pages, fills them and pushes them; the consumer waits, reads and pops.
  Request Reserve(BufferId id, int64_t pages = 1) { return {this, &Step(id), pages, true}; }
  Request Wait(BufferId id, int64_t pages = 1) { return {this, &Step(id), pages, false}; }
  void Push(BufferId id, int64_t pages = 1) { Step(id).Push(pages); }
  void Pop(BufferId id, int64_t pages = 1) { Step(id).Pop(pages); }
  // All of a buffer that one kernel keeps to itself.
  Bytes Scratch(BufferId id) { return Step(id).memory(); }

  const PageGrid& page_grid(OperandId id) const { return Operand(id).map->grid(); }
  int64_t alignment(OperandId id) const { return Operand(id).map->alignment(); }

  // Moves all of `local`, from `offset` in a page of any bank. Both ends must be equally far from a
  // multiple of the remote memory's alignment.
  void Read(OperandId id, int64_t page, Bytes local, int64_t offset = 0);
  void Write(OperandId id, int64_t page, Bytes local, int64_t offset = 0);
  // The same, with one page for each run.
  void Read(OperandId id, Strided pages, Runs local, int64_t offset);
  void Write(OperandId id, Strided pages, Runs local, int64_t offset);

  // The bytes at `offset` in this core's own shard of an L1 operand, with no transfer.
  Bytes ReadLocal(OperandId id, int64_t offset, int64_t size);
  Bytes WriteLocal(OperandId id, int64_t offset, int64_t size);

 private:
  const BoundOperand& Operand(OperandId id) const { return operands_[static_cast<size_t>(id)]; }
  void CountSteps(int64_t steps) {
    steps_left_ -= steps;
    if (steps_left_ < 0) ReportEndlessKernel();
  }
  CircularBuffer& Step(BufferId id) {
    CountSteps(1);
    const auto index = static_cast<size_t>(id);
    if (index >= buffers_.size()) throw std::out_of_range("a kernel names no circular buffer");
    return buffers_[index];
  }
  [[noreturn]] static void ReportEndlessKernel();
  Allocation& Memory(OperandId id, bool writing, int64_t transfers = 1);
  // Both give the operand's page map.
  const PageMap& CheckTransfer(OperandId id, int64_t page, Bytes local, int64_t offset) const;
  const PageMap& CheckTransfers(OperandId id, Strided pages, Runs local, int64_t offset) const;
  PageLocation Local(OperandId id, int64_t offset) const;

  int l1_bank_;
  Work work_;
  std::span<const BoundOperand> operands_;
  std::span<CircularBuffer> buffers_;
  const Faults& faults_;
  int64_t steps_left_;
  Request waiting_;  // Of the kernel that has just been suspended.
};

// A row-major op makes a transfer for each row, so these are inline.

inline void Core::Read(OperandId id, int64_t page, Bytes local, int64_t offset) {
  Allocation& memory = Memory(id, false);
  const PageMap& map = CheckTransfer(id, page, local, offset);
  local.CopyFrom(memory.ForReading(map.Locate(page) + offset, local.size()));
}

inline void Core::Write(OperandId id, int64_t page, Bytes local, int64_t offset) {
  Allocation& memory = Memory(id, true);
  const PageMap& map = CheckTransfer(id, page, local, offset);
  memory.ForWriting(map.Locate(page) + offset, local.size()).CopyFrom(local);
}

inline void Core::Read(OperandId id, Strided pages, Runs local, int64_t offset) {
  Allocation& memory = Memory(id, false, local.count());
  const PageMap& map = CheckTransfers(id, pages, local, offset);
  for (int64_t i = 0; i < local.count(); ++i) {
    local[i].CopyFrom(memory.ForReading(map.Locate(pages[i]) + offset, local.size()));
  }
}

inline void Core::Write(OperandId id, Strided pages, Runs local, int64_t offset) {
  Allocation& memory = Memory(id, true, local.count());
  const PageMap& map = CheckTransfers(id, pages, local, offset);
  for (int64_t i = 0; i < local.count(); ++i) {
    memory.ForWriting(map.Locate(pages[i]) + offset, local.size()).CopyFrom(local[i]);
  }
}

inline Allocation& Core::Memory(OperandId id, bool writing, int64_t transfers) {
  CountSteps(transfers);
  const BoundOperand& operand = Operand(id);
  if (operand.allocation == nullptr)
    ReportViolation("a kernel touches memory that is not allocated");
  if (writing && !operand.writable)
    ReportViolation("a kernel writes to a tensor that is no output");
  return *operand.allocation;
}

inline const PageMap& Core::CheckTransfer(OperandId id, int64_t page, Bytes local,
                                          int64_t offset) const {
  const PageMap& map = *Operand(id).map;
  if (page < 0 || page >= map.grid().pages()) {
    ReportViolation("a transfer names page ", page, " of a tensor of ", map.grid().pages());
  }
  if (offset < 0 || local.size() > map.stride() - offset) {
    ReportViolation("a transfer of ", local.size(), " bytes at offset ", offset,
                    " overruns a page of ", map.stride());
  }
  const auto local_address = reinterpret_cast<intptr_t>(local.data());
  if (((local_address - offset) & (map.alignment() - 1)) != 0) {
    ReportViolation("a transfer is misaligned: its ends are ", local_address % map.alignment(),
                    " and ", offset % map.alignment(), " bytes past a multiple of ",
                    map.alignment());
  }
  return map;
}

// With even spacing, the first and last transfers prove the bounds, and the second the alignment.
inline const PageMap& Core::CheckTransfers(OperandId id, Strided pages, Runs local,
                                           int64_t offset) const {
  const PageMap& map = CheckTransfer(id, pages[0], local[0], offset);
  if (const int64_t last = local.count() - 1; last > 0) {
    CheckTransfer(id, pages[1], local[1], offset);
    CheckTransfer(id, pages[last], local[last], offset);
  }
  return map;
}

}  // namespace tilefuzz
