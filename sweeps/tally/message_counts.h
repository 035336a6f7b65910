// Counts messages, grouping those that differ only in their numbers.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/json.h"

namespace tilefuzz {

struct MessageCount {
  int64_t count = 0;
  int64_t first_case = 0;
  std::string message;  // Of that case.
};

class MessageCounts {
 public:
  // A target that puts something new into each message must not fill the memory or the disk.
  static constexpr size_t kMostKinds = 20;

  void Add(const MessageCount& more);
  void Merge(const MessageCounts& other);
  // The earliest of those that came most often. Null if there is none.
  const MessageCount* Commonest() const;

  // Over pairs of a message without its numbers, and its count.
  auto begin() const { return kinds_.begin(); }
  auto end() const { return kinds_.end(); }

 private:
  std::map<std::string, MessageCount> kinds_;
};

Json ToJson(const MessageCounts& counts);
MessageCounts ReadMessageCounts(const Field& field);

}  // namespace tilefuzz
