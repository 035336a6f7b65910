#include "core/legible.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/str_format.h"

namespace tilefuzz {
namespace {

bool IsLegible(char32_t c) {
  const auto within = [c](char32_t first, char32_t last) { return first <= c && c <= last; };
  const bool is_control = (c < ' ' && c != '\n' && c != '\t') || within(0x7F, 0x9F);
  const bool moves_text = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  const bool is_no_character = within(0xD800, 0xDFFF) || within(0xFFFE, 0xFFFF) || c > 0x10FFFF;
  return !is_control && !moves_text && !is_no_character;
}

// The length of the first character, or 0 if it is invalid or not legible.
size_t LegibleBytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const size_t bytes = std::countl_one(first);
  if (bytes == 0) return IsLegible(first) ? 1 : 0;
  if (bytes == 1 || bytes > std::min<size_t>(4, text.size())) return 0;
  char32_t c = first & (0x7F >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    c = c << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> kMinCodePoint = {0, 0, 0x80, 0x800, 0x10000};
  return c >= kMinCodePoint[bytes] && IsLegible(c) ? bytes : 0;
}

}  // namespace

std::string Legible(std::string_view text) {
  std::string legible;
  while (!text.empty()) {
    const size_t bytes = LegibleBytes(text);
    legible += text.substr(0, bytes);
    if (bytes == 0) legible += absl::StrFormat("\\x%02x", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return legible;
}

}  // namespace tilefuzz
