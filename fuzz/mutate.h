// Text mutations that mostly keep the syntax valid, so that they reach the code behind the parser.
// They know only numbers, words, and items between commas and brackets.
#pragma once

#include <string>
#include <string_view>

#include "ops/spec/draw.h"

namespace tilefuzz::fuzz {

// One change, which may bring in a part of `donor`.
std::string Mutate(std::string_view text, std::string_view donor, Draw& draw);

}  // namespace tilefuzz::fuzz
