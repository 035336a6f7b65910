#include "core/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

// Adding, dropping or replacing a letter is one edit, and so is swapping two neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  const auto same = [&](size_t i, size_t j) { return a[i - 1] == b[j - 1]; };
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j - 1] + (same(i, j) ? 0 : 1), last[j] + 1, row[j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j);
      if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> NearestWord(std::string_view word,
                                            std::span<const std::string_view> known) {
  constexpr size_t kShortestStart = 3;
  const std::string lower = absl::AsciiStrToLower(std::string(word));
  const size_t tolerance = std::max<size_t>(1, (word.size() + 2) / 3);
  enum class Match : uint8_t { kShortFor, kTypo, kStartsWith, kNone };
  const auto distance = [&](std::string_view name) -> std::pair<Match, size_t> {
    const size_t edits = EditDistance(lower, name);
    if (word.size() >= kShortestStart && name.starts_with(lower)) return {Match::kShortFor, edits};
    if (edits <= tolerance) return {Match::kTypo, edits};
    const bool starts_with = name.size() > kShortestStart && lower.starts_with(name);
    return {starts_with ? Match::kStartsWith : Match::kNone, edits};
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest).first == Match::kNone) return std::nullopt;
  return *nearest;
}

std::string DidYouMean(std::string_view word, std::span<const std::string_view> known) {
  const std::optional<std::string_view> nearest = NearestWord(word, known);
  return nearest ? Cat(". Did you mean \"", *nearest, "\"?") : "";
}

}  // namespace tilefuzz
