// What a word after --op selects: an op with its forms, a family, or a pattern such as "*_bw".
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ops/spec/op_spec.h"

namespace tilefuzz {

// The op of which a shipped op is a form, as `ge` is for `ge_scalar`. Otherwise its own name.
std::string_view PlainFormOf(const OpSpec& op);

// A word that names both an op and a family means the op.
bool Selects(std::string_view word, const OpSpec& op);
// Also if there are no words.
bool AnySelects(std::span<const std::string> words, std::string_view op);

// Fails for a word that selects no op at all.
absl::Status CheckOpWords(std::span<const std::string> words);

}  // namespace tilefuzz
