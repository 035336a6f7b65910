#include "sweeps/tally/message_counts.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/count.h"
#include "properties/stable_words.h"

namespace tilefuzz {

void MessageCounts::Add(const MessageCount& more) {
  const std::string kind = StableWords(more.message);
  if (kinds_.size() >= kMostKinds && !kinds_.contains(kind)) return;
  MessageCount& kept = kinds_[kind];
  int64_t count = kept.count;
  AddTo(count, more.count);
  if (kept.count == 0 || more.first_case < kept.first_case) kept = more;
  kept.count = count;
}

void MessageCounts::Merge(const MessageCounts& other) {
  for (const auto& [kind, more] : other) Add(more);
}

const MessageCount* MessageCounts::Commonest() const {
  const auto found = std::ranges::max_element(kinds_, {}, [](const auto& kind) {
    return std::pair(kind.second.count, -kind.second.first_case);
  });
  return found == kinds_.end() ? nullptr : &found->second;
}

Json ToJson(const MessageCounts& counts) {
  Json json = Json::array();
  for (const auto& [kind, each] : counts) {
    json.push_back(
        {{"message", each.message}, {"count", each.count}, {"first_case", each.first_case}});
  }
  return json;
}

MessageCounts ReadMessageCounts(const Field& field) {
  MessageCounts counts;
  for (const Field& each : field.Items()) {
    counts.Add({each["count"].Count(), each["first_case"].Count(), each["message"].String()});
  }
  return counts;
}

}  // namespace tilefuzz
