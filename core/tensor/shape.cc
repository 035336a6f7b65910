#include "core/tensor/shape.h"

#include <stdexcept>
#include <vector>

#include "core/arithmetic.h"
#include "core/text.h"

namespace tilefuzz {

Dims Dims::Filled(int count, int64_t value) {
  Dims dims;
  for (int i = 0; i < count; ++i) dims.push_back(value);
  return dims;
}

void Dims::Insert(int position, int64_t value) {
  push_back(value);
  std::rotate(begin() + Position(position), end() - 1, end());
}

void Dims::Erase(int position) {
  int64_t* const erased = begin() + Position(position);
  std::rotate(erased, erased + 1, end());
  --size_;
}

Dims Dims::Slice(int first, int last) const {
  Dims slice;
  for (int i = std::max(first, 0); i < std::min(last, size_); ++i) slice.push_back(values_[i]);
  return slice;
}

Dims Dims::AfterOnes(int count) const {
  Dims lifted = Filled(count, 1);
  for (const int64_t value : *this) lifted.push_back(value);
  return lifted;
}

Dims Dims::Strides() const {
  Dims strides = Filled(size_, 1);
  for (int i = size_ - 2; i >= 0; --i) strides.values_[i] = strides.values_[i + 1] * values_[i + 1];
  return strides;
}

Dims Dims::Unravel(int64_t position) const {
  Dims coordinates = *this;
  for (int i = size_ - 1; i >= 0; --i) {
    coordinates.values_[i] = Remainder(position, values_[i]);
    position /= values_[i];
  }
  return coordinates;
}

void Dims::ThrowOutOfRange(int64_t i) const {
  throw std::out_of_range(Cat("index ", i, " is outside a list of ", size_, " dims"));
}

int64_t Dot(const Dims& a, const Dims& b) {
  int64_t sum = 0;
  for (int i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

std::string ToString(const Dims& dims) { return Cat("[", Join(dims), "]"); }

std::string ToString(const Shape& shape, const PaddedShape& padded) {
  const Dims padded_dims = padded.dims().Lifted(shape.rank());
  std::vector<std::string> parts;
  for (int i = -shape.rank(); i < 0; ++i) {
    parts.push_back(shape[i] == padded_dims[i] ? Cat(shape[i])
                                               : Cat(shape[i], "[", padded_dims[i], "]"));
  }
  return Cat("[", Join(parts), "]");
}

}  // namespace tilefuzz
