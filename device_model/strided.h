// Many transfers of one size, described at once so that they can be checked at once.
#pragma once

#include <cstdint>

#include "device_model/bytes.h"

namespace tilefuzz {

// Evenly spaced pages or rows.
struct Strided {
  int64_t operator[](int64_t i) const { return first + i * step; }
  Strided From(int64_t i) const { return {(*this)[i], step}; }

  int64_t first = 0;
  int64_t step = 1;
};

// A checked view of `count` runs of `size` bytes each. There is at least one.
class Runs {
 public:
  Runs(Bytes memory, Strided starts, int64_t count, int64_t size)
      : data_(memory.Sub(starts.first, size).data()),
        pitch_(starts.step),
        count_(count),
        size_(size) {
    if (count < 1) ReportViolation("a kernel asks for ", count, " transfers");
    memory.Sub(starts[count - 1], size);
  }
  explicit Runs(Bytes only) : Runs(only, {0, 0}, 1, only.size()) {}

  int64_t pitch() const { return pitch_; }
  int64_t count() const { return count_; }
  int64_t size() const { return size_; }

  // These three must stay inside the view.
  Bytes operator[](int64_t i) const { return {data_ + i * pitch_, size_}; }
  Runs Some(int64_t first, int64_t count) const {
    return {data_ + first * pitch_, pitch_, count, size_};
  }
  Runs PartOfEach(int64_t offset, int64_t size) const {
    return {data_ + offset, pitch_, count_, size};
  }

  // `source` has as many runs.
  void CopyFrom(Runs source) const {
    const Runs to = *this;
    for (int64_t i = 0; i < to.count_; ++i) to[i].CopyFrom(source[i]);
  }

 private:
  Runs(std::byte* data, int64_t pitch, int64_t count, int64_t size)
      : data_(data), pitch_(pitch), count_(count), size_(size) {}

  std::byte* data_;
  int64_t pitch_;
  int64_t count_;
  int64_t size_;
};

}  // namespace tilefuzz
