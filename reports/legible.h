// Free text made fit for a file that a person or a parser reads, before any format's own escaping.
#pragma once

#include <string>
#include <string_view>

namespace tilefuzz {

// Valid UTF-8 that XML allows too. Control characters but newline and tab, characters that reorder
// or break lines, and bytes that are not UTF-8 are spelled out: "\x1b".
std::string Legible(std::string_view text);

}  // namespace tilefuzz
