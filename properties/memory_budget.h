// Keeps the cases that run side by side within one budget of this machine's memory.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace tilefuzz {

class MemoryBudget {
 public:
  // Holds a share for as long as it lives. It waits until the share is free; one that is larger
  // than the whole budget waits until it is alone.
  class Share {
   public:
    Share(MemoryBudget& budget, int64_t bytes);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

   private:
    MemoryBudget& budget_;
    int64_t bytes_;
  };

  explicit MemoryBudget(int64_t bytes) : bytes_(bytes) {}

  // The one that Check uses. It starts as half of the machine's memory.
  static MemoryBudget& OfProcess();

  void Resize(int64_t bytes);

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int64_t bytes_;
  int64_t taken_bytes_ = 0;
};

}  // namespace tilefuzz
