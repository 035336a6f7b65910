#include "device_model/tensor.h"

#include <algorithm>

#include "core/arithmetic.h"

namespace tilefuzz {
namespace {

constexpr int64_t kMostModelledBytes = int64_t{4} << 30;

}  // namespace

// Each bank that holds a page gets a slot. One more page stands in for kNoBank.
void Allocation::Materialize() {
  const std::vector<int>& banks = map_->banks();
  const int64_t stride = std::max<int64_t>(map_->stride(), 1);
  if (SaturatingProduct(bytes_per_bank_, std::ssize(banks)) > kMostModelledBytes) {
    throw DeviceError(
        DeviceError::Kind::kTooLargeToModel,
        Cat("with its padding, a tensor or the op's copy of one takes over the limit of ",
            kMostModelledBytes >> 30, " GiB on the model; try --shapes-only"));
  }
  storage_ = Storage(bytes_per_bank_ * std::ssize(banks) + stride, stale_);
  if (map_->buffer() != Buffer::kHost) map_->Tabulate();
  pages_per_bank_ = CeilDiv(bytes_per_bank_, stride);
  written_.resize(pages_per_bank_ * std::ssize(banks));
  slot_of_bank_.assign(banks.empty() ? 1 : std::ranges::max(banks) + 1, kNoSlot);
  for (int slot = 0; slot < std::ssize(banks); ++slot) slot_of_bank_[banks[slot]] = slot;
}

bool Allocation::Prepare(PageLocation location, int64_t size, const char* access) {
  if (slot_of_bank_.empty()) Materialize();
  if (location.bank == PageLocation::kNoBank) return false;
  if (Holds(location, size)) return true;
  throw DeviceError(DeviceError::Kind::kMemoryViolation,
                    Cat("a ", access, " falls outside the tensor's memory"),
                    Cat(size, " bytes at ", map_->buffer(), " address ", address_ + location.offset,
                        " of bank ", location.bank));
}

Bytes Allocation::ScratchPage(int64_t size) const {
  const Bytes bytes = storage_.bytes().Sub(bytes_per_bank_ * std::ssize(map_->banks()), size);
  bytes.Fill(kPoison);
  return bytes;
}

void Allocation::CheckWritten() {
  if (map_->grid().pages() == 0) return;  // Its pages may still be gigabytes wide.
  if (slot_of_bank_.empty()) Materialize();
  const int64_t stride = map_->stride();
  for (int64_t page = 0; page < map_->grid().pages(); ++page) {
    const PageLocation at = map_->Locate(page);
    if (at.bank == PageLocation::kNoBank ||
        written_[slot_of_bank_[at.bank] * pages_per_bank_ + at.offset / stride] == 0) {
      throw DeviceError(
          DeviceError::Kind::kMemoryViolation,
          Cat("page ", page, " of the output was never written"),
          Cat(map_->buffer(), " address ", address_ + at.offset, " of bank ", at.bank));
    }
  }
}

Tensor View(const Tensor& tensor, const Shape& shape) {
  Tensor view = tensor;
  view.spec.shape = shape;
  return view;
}

Tensor View(const Tensor& tensor, const Shape& shape, const PaddedShape& padded) {
  Tensor view = View(tensor, shape);
  Require(padded == view.padded_shape(), "padded shape ", padded, " is not that of a tensor of ",
          shape, " in its layout");
  return view;
}

}  // namespace tilefuzz
