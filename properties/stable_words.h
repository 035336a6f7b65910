// The part of a message that is the same each time that one bug shows.
#pragma once

#include <string>
#include <string_view>

namespace tilefuzz {

// Its words, without numbers, hashes, UUIDs, addresses, folders, temporary files, and the counters
// in names such as buffer_17. Those whose digits say what is meant, such as bfloat16, stay whole.
std::string StableWords(std::string_view message);

}  // namespace tilefuzz
