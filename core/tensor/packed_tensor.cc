#include "core/tensor/packed_tensor.h"

#include <algorithm>

#include "core/tensor/tile.h"

namespace tilefuzz {

PackedTensor::PackedTensor(const Shape& shape, DType dtype)
    : dtype_(dtype), bytes_(shape.elements() * ElementBytes(dtype)), unpacked_{shape} {}

double PackedTensor::operator[](int64_t i) const {
  double value = 0;
  Read(i, {&value, 1});
  return value;
}

void PackedTensor::Read(int64_t first, std::span<double> values) const {
  if (!dtype_) {
    std::copy_n(unpacked_.values.data() + first, values.size(), values.data());
    return;
  }
  UnpackElements(*dtype_, bytes() + first * ElementBytes(*dtype_), std::ssize(values),
                 values.data());
}

const HostTensor& PackedTensor::unpacked() const& {
  if (std::ssize(unpacked_.values) != size()) {
    unpacked_.values.resize(size());
    Read(0, unpacked_.values);
  }
  return unpacked_;
}

HostTensor PackedTensor::unpacked() && {
  unpacked();
  return std::move(unpacked_);
}

PackedTensor Packed(const HostTensor& tensor, DType dtype) {
  PackedTensor packed(tensor.shape, dtype);
  PackElements(dtype, tensor.values.data(), packed.size(), packed.bytes());
  return packed;
}

}  // namespace tilefuzz
