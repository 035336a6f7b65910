#include "fuzz/mutate.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/ascii.h"

namespace tilefuzz::fuzz {
namespace {

using Parts = std::vector<std::string_view>;  // Views into one text.

bool IsNumber(std::string_view word) {
  return !word.empty() && (absl::ascii_isdigit(word[0]) || word[0] == '-');
}

Parts WordsOf(std::string_view text) {
  const auto belongs = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  Parts words;
  for (size_t start = 0, end = 1; start < text.size(); start = end++) {
    if (!belongs(text[start]) && text[start] != '-') continue;
    while (end < text.size() && belongs(text[end])) ++end;
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

// The entries of every list and the members of every object, at any depth.
Parts ItemsOf(std::string_view text) {
  Parts items;
  std::vector<size_t> starts = {0};
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '[' || c == '{' || c == '(') starts.push_back(i + 1);
    if (c != ',' && c != ']' && c != '}' && c != ')') continue;
    items.push_back(text.substr(starts.back(), i - starts.back()));
    starts.back() = i + 1;
    if (c != ',' && starts.size() > 1) starts.pop_back();
  }
  return items;
}

// An object member's key; empty for a list entry.
std::string_view KeyOf(std::string_view item) {
  item.remove_prefix(std::min(item.find_first_not_of(" \n"), item.size()));
  const size_t end = item.find_first_of(":=[{");
  return end == std::string_view::npos ? "" : item.substr(0, end + 1);
}

// A random part that `suits`, or else an empty view at the start of `none`.
template <typename Suits>
std::string_view AnyOf(Parts parts, Suits suits, std::string_view none, Draw& draw) {
  std::erase_if(parts, [&](std::string_view part) { return !suits(part); });
  return parts.empty() ? none.substr(0, 0) : parts[draw.Between(0, std::ssize(parts) - 1)];
}

std::string_view AnySubstring(std::string_view text, Draw& draw) {
  return text.substr(draw.Between(0, std::ssize(text)), draw.LogBetween(1, 64) - 1);
}

std::string EdgeNumber(Draw& draw) {
  if (draw.Percent(40)) return Cat(draw.Between(-2, 9));
  if (draw.Percent(15)) {
    return draw.Among({"0.5", "-0.0", "1e-320", "1e39", "-1e308", "1e999", "9223372036854775807",
                       "-9223372036854775808", "18446744073709551616", "\"nan\"", "\"-inf\""});
  }
  const int64_t bits = draw.Percent(50) ? draw.Among({5, 20, 27, 31, 40, 53}) : draw.Between(3, 32);
  return Cat(draw.Percent(10) ? "-" : "", (int64_t{1} << bits) + draw.Between(-1, 1));
}

std::string_view OddText(Draw& draw) {
  return draw.Among({"",     "null",    "[]",  "{}",   "\"\"", "true",    "x_",
                     "..",   "\\u0000", "\\n", "\xC3", "é",    "/* ] */", "// ]\n",
                     "\r\n", "(",       "!",   " && ", " || ", "<a>`|"});
}

}  // namespace

std::string Mutate(std::string_view text, std::string_view donor, Draw& draw) {
  const auto with = [&](std::string_view part, std::string_view replacement) {
    const size_t start = part.data() - text.data();
    return Cat(text.substr(0, start), replacement, text.substr(start + part.size()));
  };
  const auto any = [](std::string_view) { return true; };
  const auto is_name = std::not_fn(IsNumber);
  const int64_t roll = draw.Between(0, 99);
  if (roll < 40) return with(AnyOf(WordsOf(text), IsNumber, text, draw), EdgeNumber(draw));
  if (roll < 48) {
    const std::string_view name = AnyOf(WordsOf(text), is_name, text, draw);
    return with(name, draw.Percent(30) ? OddText(draw) : AnyOf(WordsOf(donor), is_name, "", draw));
  }
  if (roll < 56) {
    const std::string_view substring = AnySubstring(text, draw);
    return with(substring, draw.Percent(50) ? OddText(draw) : AnySubstring(donor, draw));
  }
  const std::string_view item = AnyOf(ItemsOf(text), any, text, draw);
  if (roll < 66) {
    const size_t start = item.data() - text.data();
    const bool after_comma = start > 0 && text[start - 1] == ',';
    const bool before_comma = text.substr(start + item.size()).starts_with(',');
    return with(text.substr(start - after_comma, item.size() + (after_comma || before_comma)), "");
  }
  if (roll < 72) return with(item, Cat(item, ",", item));
  if (roll < 80) return with(item, Cat(item, ",", AnyOf(ItemsOf(donor), any, "", draw)));
  const auto is_alike = [&](std::string_view other) { return KeyOf(other) == KeyOf(item); };
  return with(item, AnyOf(ItemsOf(donor), is_alike, "", draw));
}

}  // namespace tilefuzz::fuzz
