// A tensor on the device model: a spec, and packed bytes in pages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/tensor/tensor_spec.h"
#include "device_model/bytes.h"
#include "device_model/page_map.h"

namespace tilefuzz {

// The memory behind one tensor and its views. Its bytes exist from when they are first touched, so
// a shapes-only case costs nothing.
class Allocation {
 public:
  Allocation(std::shared_ptr<const PageMap> map, int64_t address, int64_t bytes_per_bank,
             uint16_t stale = kPoisonPair)
      : map_(std::move(map)), address_(address), bytes_per_bank_(bytes_per_bank), stale_(stale) {}

  const std::shared_ptr<const PageMap>& map() const { return map_; }
  int64_t address() const { return address_; }
  int64_t bytes_per_bank() const { return bytes_per_bank_; }

  // Both report a violation unless all of the bytes are the allocation's.
  Bytes ForReading(PageLocation location, int64_t size) {
    if (!Holds(location, size) && !Prepare(location, size, "read")) return ScratchPage(size);
    return At(location, size);
  }
  Bytes ForWriting(PageLocation location, int64_t size) {
    if (!Holds(location, size) && !Prepare(location, size, "write")) return ScratchPage(size);
    if (size > 0) MarkWritten(location, size);
    return At(location, size);
  }

  // Reports a violation if some page was never written to.
  void CheckWritten();

 private:
  static constexpr int kNoSlot = -1;

  bool Holds(PageLocation location, int64_t size) const {
    return static_cast<size_t>(location.bank) < slot_of_bank_.size() &&
           slot_of_bank_[location.bank] != kNoSlot && location.offset >= 0 && size >= 0 &&
           size <= bytes_per_bank_ - location.offset;
  }
  // For bytes that it holds.
  Bytes At(PageLocation location, int64_t size) const {
    return {
        storage_.bytes().data() + slot_of_bank_[location.bank] * bytes_per_bank_ + location.offset,
        size};
  }
  void MarkWritten(PageLocation location, int64_t size) {
    const int64_t stride = map_->stride();
    uint8_t* const flags = &written_[slot_of_bank_[location.bank] * pages_per_bank_];
    int64_t page = location.offset / stride;
    flags[page] = 1;
    if (++page * stride >= location.offset + size) return;
    std::fill(flags + page, flags + CeilDiv(location.offset + size, stride), 1);
  }

  void Materialize();
  // Called when Holds fails. Creates the storage on first access, and reports a violation if the
  // bytes are still outside it. False for kNoBank.
  bool Prepare(PageLocation location, int64_t size, const char* access);
  // Stands in for a page with no bank: writes are lost, and reads give poison.
  Bytes ScratchPage(int64_t size) const;

  std::shared_ptr<const PageMap> map_;
  int64_t address_;
  int64_t bytes_per_bank_;
  uint16_t stale_;  // What every two bytes hold until they are written.
  int64_t pages_per_bank_ = 0;
  Storage storage_;
  std::vector<int> slot_of_bank_;
  std::vector<uint8_t> written_;  // For each stride of `storage_`.
};

// Copies share the memory, which is freed with the last of them.
struct Tensor {
  TensorSpec spec;
  std::shared_ptr<Allocation> allocation;

  const Shape& shape() const { return spec.shape; }
  DType dtype() const { return spec.dtype; }
  PaddedShape padded_shape() const { return PaddedShapeOf(spec); }
  PageGrid page_grid() const { return PageGridOf(spec); }
};

// The same pages under another shape, which must lay them out in the same way.
Tensor View(const Tensor& tensor, const Shape& shape);

// The same, for a plan that works out the padded shape by itself. Refuses one that is wrong.
Tensor View(const Tensor& tensor, const Shape& shape, const PaddedShape& padded);

}  // namespace tilefuzz
