#include "core/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (absl::ascii_tolower(letter) == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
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
