#include "ops/spec/op_patterns.h"

#include <fnmatch.h>

#include <algorithm>

#include "ops/described/op.h"

namespace tilefuzz {

std::string_view PlainFormOf(const OpSpec& op) {
  if (!op.shipped) return op.name;
  const std::string_view path = op.description->text.ttnn.function;
  return path.substr(path.rfind('.') + 1);
}

bool Selects(std::string_view word, const OpSpec& op) {
  if (FindOp(word) != nullptr) return word == op.name || word == PlainFormOf(op);
  return word == op.family ||
         fnmatch(std::string(word).c_str(), std::string(op.name).c_str(), 0) == 0;
}

bool AnySelects(std::span<const std::string> words, std::string_view op) {
  const OpSpec* const spec = FindOp(op);
  const auto selects = [&](const std::string& word) { return Selects(word, *spec); };
  return words.empty() || (spec != nullptr && std::ranges::any_of(words, selects));
}

absl::Status CheckOpWords(std::span<const std::string> words) {
  for (const std::string& word : words) {
    if (std::ranges::none_of(AllOps(), [&](const OpSpec& op) { return Selects(word, op); }))
      return Invalid(NoSuchOp(word));
  }
  return absl::OkStatus();
}

}  // namespace tilefuzz
