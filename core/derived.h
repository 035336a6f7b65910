// A table that is made from something which seldom changes, and is made again when that has.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace tilefuzz {

// Safe to share between threads. Old tables are kept, since callers may still point into them.
template <typename Table>
class Derived {
 public:
  // `source` stands for the current state of what the table is made from. `make` is given the
  // table that it replaces, or null.
  template <typename Make>
  const Table& Get(const void* source, const Make& make) {
    const Version* version = current_.load();
    if (version != nullptr && version->source == source) return version->table;
    const std::lock_guard lock(mutex_);
    version = current_.load();
    if (version == nullptr || version->source != source) {
      version = new Version{source, make(version != nullptr ? &version->table : nullptr), version};
      current_.store(version);
    }
    return version->table;
  }

 private:
  struct Version {
    const void* source;
    Table table;
    const Version* replaced;
  };

  std::atomic<const Version*> current_ = nullptr;
  std::mutex mutex_;
};

}  // namespace tilefuzz
