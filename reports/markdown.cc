#include "reports/markdown.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/legible.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

std::string OnOneLine(std::string_view text) {
  return absl::StrReplaceAll(Legible(text), {{"\n", " "}, {"\t", " "}});
}

// A run of backticks longer than any in the text.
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
  // A renderer drops one space from each end.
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
