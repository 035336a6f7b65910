// A tensor's logical values in as few bytes as its dtype needs, as targets take and return them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/tensor/host_tensor.h"

namespace tilefuzz {

// Row-major, with no padding. Doubles are four times as large as bfloat16s, and are needed only
// where a reference computes, so they are made on demand. Not safe to share between threads.
class PackedTensor {
 public:
  PackedTensor() = default;
  // Keeps the doubles: those of a block float, or of a target that may return any number.
  PackedTensor(HostTensor tensor)  // NOLINT(google-explicit-constructor)
      : unpacked_(std::move(tensor)) {}
  // With its bytes unset. The dtype is not a block float.
  PackedTensor(const Shape& shape, DType dtype);

  const Shape& shape() const { return unpacked_.shape; }
  // The number of values, which is 0 for a tensor that was given none.
  int64_t size() const { return dtype_ ? shape().elements() : std::ssize(unpacked_.values); }

  // That of its bytes, which are as a device's rows. Absent if it has only doubles.
  std::optional<DType> dtype() const { return dtype_; }
  const std::byte* bytes() const { return bytes_.data(); }
  // For filling it, before it is read.
  std::byte* bytes() { return bytes_.data(); }

  double operator[](int64_t i) const;
  // So many values from `first` on, as `values` has room for.
  void Read(int64_t first, std::span<double> values) const;
  // All of them. They are kept from then on.
  const HostTensor& unpacked() const&;
  HostTensor unpacked() &&;

 private:
  std::optional<DType> dtype_;
  std::vector<std::byte, UnsetAllocator<std::byte>> bytes_;
  mutable HostTensor unpacked_;  // With a dtype, it has no values until they are asked for.
};

// The values are quantised to the dtype, which is not a block float.
PackedTensor Packed(const HostTensor& tensor, DType dtype);

}  // namespace tilefuzz
