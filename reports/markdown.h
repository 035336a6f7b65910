// Escapes text for GitHub-flavoured Markdown, so that it renders verbatim. Each function applies
// Legible first.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz {

// For a paragraph, a heading, a list item or a link's text. Line breaks become spaces.
std::string MarkdownText(std::string_view text);

// A code span. Line breaks become spaces, and empty text gives nothing.
std::string MarkdownCode(std::string_view text);

// A fenced block, which must start a line. Ends with a newline.
std::string MarkdownFence(std::string_view text, std::string_view language = "");

// The first row is the header. Cells are Markdown already, from MarkdownText or MarkdownCode.
std::string MarkdownTable(std::span<const std::vector<std::string>> rows);

}  // namespace tilefuzz
