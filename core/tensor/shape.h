// Lists of sizes, and the two shapes that every tensor has.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "core/arithmetic.h"

namespace tilefuzz {

inline constexpr int kMaxRank = 8;

// A short list of integers, held inline so that it can be a kernel's argument. Indexing is checked,
// and a negative index counts from the end.
class Dims {
 public:
  // Plans lift and split dims, so there is room beyond the largest rank.
  static constexpr int kCapacity = 12;

  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values.begin(), values.size())) {}
  explicit Dims(std::span<const int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }
  static Dims Filled(int count, int64_t value);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return values_.data() + size_; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return values_.data() + size_; }
  int64_t& operator[](int64_t i) { return values_[Position(i)]; }
  int64_t operator[](int64_t i) const { return values_[Position(i)]; }

  void push_back(int64_t value) {
    if (size_ == kCapacity) ThrowOutOfRange(size_);
    values_[size_++] = value;
  }
  void Insert(int position, int64_t value);
  void Erase(int position);

  // Entries [first, last), where `last` is clamped to the size.
  Dims Slice(int first, int last = kCapacity) const;
  // With ones in front, up to `rank` entries.
  Dims Lifted(int rank) const { return size_ >= rank ? *this : AfterOnes(rank - size_); }
  // Saturates, so that a limit can be checked before anything overflows.
  int64_t Product() const { return ProductOfFirst(size_); }
  int64_t ProductOfFirst(int count) const {
    int64_t product = 1;
    for (int i = 0; i < count; ++i) product = SaturatingProduct(product, values_[i]);
    return product;
  }
  // How far one step along each dim goes in row-major order.
  Dims Strides() const;
  // The coordinates of the element at a row-major position.
  Dims Unravel(int64_t position) const;

  friend bool operator==(const Dims& a, const Dims& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  Dims AfterOnes(int count) const;
  int64_t Position(int64_t i) const {
    if (i < -size_ || i >= size_) ThrowOutOfRange(i);
    return i < 0 ? i + size_ : i;
  }
  [[noreturn]] void ThrowOutOfRange(int64_t i) const;

  std::array<int64_t, kCapacity> values_{};
  int size_ = 0;
};

// The sum of the products of corresponding entries: a position, from coordinates and strides.
int64_t Dot(const Dims& a, const Dims& b);

template <typename Kind>
class BasicShape {
 public:
  BasicShape() = default;
  BasicShape(std::initializer_list<int64_t> dims) : dims_(dims) {}
  explicit BasicShape(const Dims& dims) : dims_(dims) {}

  const Dims& dims() const { return dims_; }
  Dims& dims() { return dims_; }
  int rank() const { return dims_.size(); }
  int64_t operator[](int64_t i) const { return dims_[i]; }
  int64_t& operator[](int64_t i) { return dims_[i]; }

  int64_t elements() const { return dims_.Product(); }
  // The last two dims; 1 where the rank is too low to have them.
  int64_t height() const { return rank() < 2 ? 1 : dims_[-2]; }
  int64_t width() const { return rank() < 1 ? 1 : dims_[-1]; }
  // How many height x width planes there are, and how many rows in all of them.
  int64_t planes() const { return dims_.ProductOfFirst(rank() - 2); }
  int64_t rows() const { return dims_.ProductOfFirst(rank() - 1); }

  friend bool operator==(const BasicShape&, const BasicShape&) = default;

 private:
  Dims dims_;
};

// What the user sees, and what alignment makes of it. Taking one for the other is the commonest bug
// in this field, so neither converts into the other.
using Shape = BasicShape<struct LogicalKind>;
using PaddedShape = BasicShape<struct PaddedKind>;

std::string ToString(const Dims& dims);

template <typename Kind>
std::string ToString(const BasicShape<Kind>& shape) {
  return ToString(shape.dims());
}

// TTNN's notation, with the padded size in brackets where it differs: [1, 1, 49[64], 576].
std::string ToString(const Shape& shape, const PaddedShape& padded);

}  // namespace tilefuzz
