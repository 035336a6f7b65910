// Scans JSON as text, for edits that a parser cannot make: keeping comments, or fixing bad syntax.
#pragma once

#include <algorithm>
#include <string_view>

namespace tilefuzz {

// The length of the string, comment or single character that starts the non-empty `rest`.
inline size_t JsonTokenLength(std::string_view rest) {
  constexpr std::string_view kLineEnds("\r\n\0", 3);  // As the JSON library has them.
  if (rest.starts_with("//")) return std::min(rest.find_first_of(kLineEnds), rest.size() - 1) + 1;
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest[0] != '"') return 1;
  size_t end = 1;
  while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
  return std::min(end + 1, rest.size());
}

}  // namespace tilefuzz
