// Makes untrusted text safe for a terminal, or for a report before its own escaping.
#pragma once

#include <string>
#include <string_view>

namespace tilefuzz {

// Valid UTF-8 that XML allows too. Control characters other than newline and tab, characters that
// reorder or break lines, and bytes that are not UTF-8 are spelled out: "\x1b".
std::string Legible(std::string_view text);

}  // namespace tilefuzz
