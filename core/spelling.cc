#include "core/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

// Adding, dropping or replacing a letter is one edit, and so is swapping two neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  const auto same = [&](size_t i, size_t j) { return absl::ascii_tolower(a[i - 1]) == b[j - 1]; };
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

std::string DidYouMean(std::string_view word, std::span<const std::string_view> known) {
  const auto distance = [&](std::string_view name) { return EditDistance(word, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  const size_t tolerance = std::max<size_t>(1, (word.size() + 2) / 3);
  if (nearest == known.end() || distance(*nearest) > tolerance) return "";
  return Cat(". Did you mean \"", *nearest, "\"?");
}

}  // namespace tilefuzz
