// A checked view of device memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "device_model/error.h"

namespace tilefuzz {

// What fresh memory holds: NaN in every float format, and all ones in every integer.
inline constexpr int kPoison = 0xff;
inline constexpr uint16_t kPoisonPair = kPoison << 8 | kPoison;

// Modelled memory starts at a multiple of this, so a pointer is as aligned as the address it
// models.
inline constexpr size_t kLargestAlignment = 64;

class Bytes {
 public:
  Bytes() = default;
  Bytes(std::byte* data, int64_t size) : data_(data), size_(size) {}

  std::byte* data() const { return data_; }
  int64_t size() const { return size_; }

  Bytes Sub(int64_t offset, int64_t size) const {
    if (offset < 0 || size < 0 || size > size_ - offset) {
      ReportViolation("a kernel touches ", size, " bytes at offset ", offset, " of a buffer of ",
                      size_);
    }
    return {data_ + offset, size};
  }
  Bytes First(int64_t size) const { return Sub(0, size); }

  // A core's own loads and stores, which need no alignment.
  void CopyFrom(Bytes source) const {
    const int64_t size = source.size_;
    std::byte* const to = First(size).data_;
    // A row is often a few elements, for which a call would cost more than the copy.
    if (size > 32) {
      std::memmove(to, source.data_, size);
    } else if (size >= 16) {
      CopyEnds<16>(source, to);
    } else if (size >= 8) {
      CopyEnds<8>(source, to);
    } else if (size >= 4) {
      CopyEnds<4>(source, to);
    } else if (size >= 2) {
      CopyEnds<2>(source, to);
    } else if (size == 1) {
      *to = *source.data_;
    }
  }
  void Fill(int byte) const {
    if (size_ > 0) std::memset(data_, byte, size_);
  }
  // Repeats these two bytes, the low one first.
  void FillPairs(uint16_t pair) const {
    Fill(pair & 0xff);
    if (pair >> 8 == (pair & 0xff)) return;
    for (int64_t i = 1; i < size_; i += 2) data_[i] = static_cast<std::byte>(pair >> 8);
  }

 private:
  // Copies the first and the last kBytes, which together cover the source.
  template <size_t kBytes>
  static void CopyEnds(Bytes source, std::byte* to) {
    std::array<std::byte, kBytes> head, tail;
    std::memcpy(&head, source.data_, kBytes);
    std::memcpy(&tail, source.data_ + source.size_ - kBytes, kBytes);
    std::memcpy(to, &head, kBytes);
    std::memcpy(to + source.size_ - kBytes, &tail, kBytes);
  }

  std::byte* data_ = nullptr;
  int64_t size_ = 0;
};

// Owns modelled memory. It starts out filled with `stale`.
class Storage {
 public:
  Storage() = default;
  explicit Storage(int64_t size, uint16_t stale = kPoisonPair)
      : memory_(new std::byte[size + kLargestAlignment]) {
    void* start = memory_.get();
    size_t room = size + kLargestAlignment;
    bytes_ = {static_cast<std::byte*>(std::align(kLargestAlignment, size, start, room)), size};
    bytes_.FillPairs(stale);
  }

  Bytes bytes() const { return bytes_; }

 private:
  std::unique_ptr<std::byte[]> memory_;
  Bytes bytes_;
};

}  // namespace tilefuzz
