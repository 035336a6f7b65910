// Suggestions for misspelt words.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tilefuzz {

// `. Did you mean "tile"?`, to end a message with, or nothing if no known word is near.
std::string DidYouMean(std::string_view word, std::span<const std::string_view> known);

}  // namespace tilefuzz
