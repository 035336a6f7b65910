#include "properties/memory_budget.h"

#include <unistd.h>

namespace tilefuzz {

MemoryBudget::Share::Share(MemoryBudget& budget, int64_t bytes) : budget_(budget), bytes_(bytes) {
  std::unique_lock lock(budget.mutex_);
  budget.freed_.wait(lock, [&] {
    return bytes == 0 || budget.taken_bytes_ == 0 || budget.taken_bytes_ + bytes <= budget.bytes_;
  });
  budget.taken_bytes_ += bytes;
}

MemoryBudget::Share::~Share() {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.taken_bytes_ -= bytes_;
  budget_.freed_.notify_all();
}

MemoryBudget& MemoryBudget::OfProcess() {
  static MemoryBudget budget(sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE));
  return budget;
}

void MemoryBudget::Resize(int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  bytes_ = bytes;
  freed_.notify_all();
}

}  // namespace tilefuzz
