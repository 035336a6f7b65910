// A hash that may be stored: unlike absl::Hash it is the same in every process.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tilefuzz {

uint64_t StableHash(std::string_view text);

// Six hex digits of it, for ids and file names.
std::string ShortHash(std::string_view text);

}  // namespace tilefuzz
