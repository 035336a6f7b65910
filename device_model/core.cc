#include "device_model/core.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

namespace tilefuzz {
namespace {

constexpr int kUsualKernels = 5;

}  // namespace

void Core::Run(std::span<Kernel> kernels) {
  absl::InlinedVector<Request, kUsualKernels> requests(kernels.size());
  for (bool advanced = true; advanced;) {
    advanced = false;
    for (size_t i = 0; i < kernels.size(); ++i) {
      if (kernels[i].done() || (requests[i].core != nullptr && !requests[i].await_ready()))
        continue;
      kernels[i].Resume();
      requests[i] = waiting_;
      advanced = true;
    }
  }
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (kernels[i].done()) continue;
    throw DeviceError(DeviceError::Kind::kHang, "no kernel can advance",
                      Cat("kernel ", i, " waits for ", requests[i].room ? "room" : "pages",
                          " in circular buffer ", requests[i].buffer - buffers_.data()));
  }
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].filled() == 0) continue;
    ReportViolation("circular buffer ", i, " is left with ", buffers_[i].filled(), " pages in it");
  }
}

[[gnu::flatten]] void Core::Read(OperandId id, int64_t page, Bytes local, int64_t offset) {
  local.CopyFrom(Memory(id, false).ForReading(Remote(id, page, local, offset), local.size()));
}

[[gnu::flatten]] void Core::Write(OperandId id, int64_t page, Bytes local, int64_t offset) {
  Memory(id, true).ForWriting(Remote(id, page, local, offset), local.size()).CopyFrom(local);
}

Bytes Core::ReadLocal(OperandId id, int64_t offset, int64_t size) {
  return Memory(id, false).ForReading(Local(id, offset), size);
}

Bytes Core::WriteLocal(OperandId id, int64_t offset, int64_t size) {
  return Memory(id, true).ForWriting(Local(id, offset), size);
}

void Core::ReportEndlessKernel() {
  throw DeviceError(DeviceError::Kind::kHang, "a kernel runs far longer than its tensors explain");
}

Allocation& Core::Memory(OperandId id, bool writing) {
  CountStep();
  const BoundOperand& operand = Operand(id);
  if (operand.allocation == nullptr)
    ReportViolation("a kernel touches memory that is not allocated");
  if (writing && !operand.writable)
    ReportViolation("a kernel writes to a tensor that is no output");
  return *operand.allocation;
}

PageLocation Core::Remote(OperandId id, int64_t page, Bytes local, int64_t offset) const {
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
  PageLocation location = map.Locate(page);
  location.offset += offset;
  return location;
}

PageLocation Core::Local(OperandId id, int64_t offset) const {
  if (Operand(id).map->buffer() != Buffer::kL1) {
    ReportViolation("a kernel looks in its own L1 for a tensor that is elsewhere");
  }
  return {l1_bank_, offset};
}

}  // namespace tilefuzz
