#include "core/hash.h"

#include <xxhash.h>

#include "absl/strings/str_cat.h"

namespace tilefuzz {

uint64_t StableHash(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::string ShortHash(std::string_view text) {
  return absl::StrCat(absl::Hex(StableHash(text) >> 40, absl::kZeroPad6));
}

}  // namespace tilefuzz
