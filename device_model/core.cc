#include "device_model/core.h"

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

Bytes Core::ReadLocal(OperandId id, int64_t offset, int64_t size) {
  return Memory(id, false).ForReading(Local(id, offset), size);
}

Bytes Core::WriteLocal(OperandId id, int64_t offset, int64_t size) {
  return Memory(id, true).ForWriting(Local(id, offset), size);
}

void Core::ReportEndlessKernel() {
  throw DeviceError(DeviceError::Kind::kHang, "a kernel runs far longer than its tensors explain");
}

PageLocation Core::Local(OperandId id, int64_t offset) const {
  if (Operand(id).map->buffer() != Buffer::kL1) {
    ReportViolation("a kernel looks in its own L1 for a tensor that is elsewhere");
  }
  return {l1_bank_, offset};
}

}  // namespace tilefuzz
