// Suggestions for misspelt words.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tilefuzz {

// The known word that `word` abbreviates, misspells or starts with.
std::optional<std::string_view> NearestWord(std::string_view word,
                                            std::span<const std::string_view> known);

// `. Did you mean "tile"?`, to end a message with, or nothing if no known word is near.
std::string DidYouMean(std::string_view word, std::span<const std::string_view> known);

}  // namespace tilefuzz
