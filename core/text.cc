#include "core/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "core/hash.h"
#include "core/spelling.h"

namespace tilefuzz {
namespace {

constexpr size_t kLongestEchoedWord = 60;
constexpr size_t kLongestFileName = 100;

bool IsPlain(char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; }

bool ContinuesCharacter(char utf8_byte) { return (utf8_byte & 0xC0) == 0x80; }

}  // namespace

std::string ToString(double value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> digits{};
  char* const end = digits.data() + digits.size();
  const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value);
  const auto result = is_whole ? std::to_chars(digits.data(), end, value, std::chars_format::fixed)
                               : std::to_chars(digits.data(), end, value);
  return {digits.data(), result.ptr};
}

std::string WithCommas(int64_t value) {
  std::string text = std::to_string(value);
  for (int64_t at = std::ssize(text) - 3; at > (value < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string NotOneOf(std::string_view word, std::span<const std::string_view> allowed) {
  word = word.substr(0, kLongestEchoedWord);
  std::string suggestion = DidYouMean(word, allowed);
  // Without a module or a type before it, as in ttnn.exp.
  if (suggestion.empty())
    suggestion = DidYouMean(word.substr(word.find_last_of(".:") + 1), allowed);
  return Cat('"', word, "\" is not one of ", Join(allowed), suggestion);
}

std::string SafeFileName(std::string_view name) {
  size_t length = std::min(name.size(), kLongestFileName);
  while (length > 0 && length < name.size() && ContinuesCharacter(name[length])) --length;
  std::string safe(name.substr(0, length));
  std::ranges::replace_if(
      safe, [](char c) { return absl::ascii_isascii(c) && !IsPlain(c); }, '_');
  if (safe.empty() || safe[0] == '.' || safe[0] == '-') safe.insert(0, "_");
  // Names that differ only in what was replaced must not collide.
  return safe == name ? safe : Cat(safe, "-", ShortHash(name));
}

std::string ShellQuote(std::string_view word) {
  const auto is_safe = [](char c) { return IsPlain(c) || c == '/' || c == ','; };
  if (!word.empty() && std::ranges::all_of(word, is_safe)) return std::string(word);
  return Cat("'", absl::StrReplaceAll(std::string(word), {{"'", "'\\''"}}), "'");
}

}  // namespace tilefuzz
