#include "reports/markdown.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

bool IsLegible(char32_t c) {
  const auto within = [c](char32_t first, char32_t last) { return first <= c && c <= last; };
  const bool is_control = (c < ' ' && c != '\n' && c != '\t') || within(0x7F, 0x9F);
  const bool moves_text = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  const bool is_no_character = within(0xD800, 0xDFFF) || within(0xFFFE, 0xFFFF) || c > 0x10FFFF;
  return !is_control && !moves_text && !is_no_character;
}

// Of the character that `text` starts with; 0 if there is none, or it is not legible.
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
  constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  return c >= kLeastOfLength[bytes] && IsLegible(c) ? bytes : 0;
}

std::string OnOneLine(std::string_view text) {
  return absl::StrReplaceAll(Legible(text), {{"\n", " "}, {"\t", " "}});
}

// More of them than stand together anywhere in the text.
std::string BackticksAround(std::string_view text, size_t least) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string backticks(least, '`');
  return backticks;
}

bool IsMarkup(std::string_view line, size_t i) {
  switch (line[i]) {
    case '_':  // Not within a word.
      return i == 0 || i + 1 == line.size() || !absl::ascii_isalnum(line[i - 1]) ||
             !absl::ascii_isalnum(line[i + 1]);
    case '-':
    case '+':
    case '=':
      return i == 0;
    case '.':  // The number of a list item.
    case ')':
      return (i + 1 == line.size() || line[i + 1] == ' ') &&
             line.find_first_not_of("0123456789") == i;
    default:
      return std::string_view("\\`*[]#~$").find(line[i]) != std::string_view::npos;
  }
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

std::string MarkdownText(std::string_view text) {
  std::string line = OnOneLine(text);
  absl::StripAsciiWhitespace(&line);
  std::string escaped;
  for (size_t i = 0; i < line.size(); ++i) escaped += Cat(IsMarkup(line, i) ? "\\" : "", line[i]);
  return absl::StrReplaceAll(escaped, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string MarkdownCode(std::string_view text) {
  if (text.empty()) return "";
  const std::string line = OnOneLine(text);
  const std::string backticks = BackticksAround(line, 1);
  // A reader drops one space from each end.
  const bool padded = backticks.size() > 1 || (line.starts_with(' ') && line.ends_with(' '));
  return Cat(backticks, padded ? " " : "", line, padded ? " " : "", backticks);
}

std::string MarkdownFence(std::string_view text, std::string_view language) {
  const std::string fence = BackticksAround(text, 3);
  return Cat(fence, language, "\n", Legible(text), text.ends_with('\n') ? "" : "\n", fence, "\n");
}

std::string MarkdownTable(std::span<const std::vector<std::string>> rows) {
  std::string table;
  for (const std::vector<std::string>& row : rows) {
    const bool is_header = table.empty();
    for (const std::string& cell : row) {
      table += Cat("| ", absl::StrReplaceAll(cell, {{"|", "\\|"}}), " ");
    }
    table += "|\n";
    if (is_header) table += Cat("|", Join(std::vector<std::string>(row.size(), "---|"), ""), "\n");
  }
  return table;
}

}  // namespace tilefuzz
