// A queue of equal pages in a core's L1, between one producer and one consumer.
#pragma once

#include <cstdint>

#include "device_model/bytes.h"

namespace tilefuzz {

class CircularBuffer {
 public:
  CircularBuffer(Bytes memory, int64_t page_bytes, int64_t pages)
      : memory_(memory), page_bytes_(page_bytes), capacity_(pages) {}

  Bytes memory() const { return memory_; }
  int64_t filled() const { return filled_; }

  bool HasRoom(int64_t pages) const { return Checked(pages) <= capacity_ - filled_; }
  bool HasPages(int64_t pages) const { return Checked(pages) <= filled_; }

  // As on hardware, pages that are taken together may not wrap around the end.
  Bytes Back(int64_t pages) const { return memory_.Sub(back_ * page_bytes_, pages * page_bytes_); }
  Bytes Front(int64_t pages) const {
    return memory_.Sub(front_ * page_bytes_, pages * page_bytes_);
  }

  void Push(int64_t pages) {
    if (!HasRoom(pages)) ReportViolation("a push overflows a circular buffer");
    filled_ += pages;
    back_ = Advance(back_, pages);
  }
  void Pop(int64_t pages) {
    if (!HasPages(pages)) ReportViolation("a pop takes more than a circular buffer holds");
    filled_ -= pages;
    front_ = Advance(front_, pages);
  }

 private:
  int64_t Checked(int64_t pages) const {
    if (pages < 0 || pages > capacity_) {
      ReportViolation("a kernel asks for ", pages, " pages of a circular buffer of ", capacity_);
    }
    return pages;
  }
  int64_t Advance(int64_t position, int64_t pages) const {
    return position + pages - (position + pages >= capacity_ ? capacity_ : 0);
  }

  Bytes memory_;
  int64_t page_bytes_;
  int64_t capacity_;
  int64_t front_ = 0;
  int64_t back_ = 0;
  int64_t filled_ = 0;
};

}  // namespace tilefuzz
