// Cutting an expression's text into names, numbers and symbols.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"

namespace tilefuzz {

// Thrown while parsing. Expression::Parse makes a Status of it.
class ExpressionError : public std::runtime_error {
 public:
  template <typename... Parts>
  explicit ExpressionError(size_t offset, const Parts&... parts)
      : std::runtime_error(Cat("column ", offset + 1, ": ", parts...)) {}
};

struct Token {
  enum class Kind : uint8_t { kName, kNumber, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  std::string_view text;
  size_t offset = 0;
};

// The last token is a kEnd. A name includes its dots: "in1.w".
std::vector<Token> Tokenize(std::string_view text);

// A piece of an expression in quotes, cut short if it is long.
std::string Quoted(std::string_view text);

}  // namespace tilefuzz
