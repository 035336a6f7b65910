#include "expressions/tokens.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"

namespace tilefuzz {
namespace {

constexpr size_t kLongestQuote = 60;

// A symbol comes before those that it starts with.
constexpr auto kSymbols =
    std::to_array<std::string_view>({"&&", "||", "==", "!=", "<=", ">=", "<", ">", "!", "+", "-",
                                     "*", "/", "%", "(", ")", "[", "]", ","});

// Of a name or a number. What follows a number directly is taken with it, so "3x" is a bad number.
size_t WordLength(std::string_view rest, bool is_number) {
  const auto belongs = [&](size_t i) {
    const char c = rest[i];
    if (c == '-' || c == '+') return is_number && absl::ascii_tolower(rest[i - 1]) == 'e';
    return absl::ascii_isalnum(c) || c == '_' || c == '.';
  };
  size_t length = 1;
  while (length < rest.size() && belongs(length)) ++length;
  return length;
}

std::string_view AdviceFor(char c) {
  if (c == '=') return "; write ==";
  if (c == '&') return "; write &&";
  if (c == '|') return "; write ||";
  if (c == '"' || c == '\'') return "; words take no quotes";
  if (!absl::ascii_isascii(c)) return ", which is not ASCII; retype a pasted sign, space or quote";
  return "";
}

Token TokenAt(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(offset);
  const bool is_number = absl::ascii_isdigit(rest[0]) || rest[0] == '.';
  if (is_number || absl::ascii_isalpha(rest[0]) || rest[0] == '_') {
    return {is_number ? Token::Kind::kNumber : Token::Kind::kName,
            rest.substr(0, WordLength(rest, is_number)), offset};
  }
  const auto* symbol =
      std::ranges::find_if(kSymbols, [&](std::string_view s) { return rest.starts_with(s); });
  if (symbol != kSymbols.end()) return {Token::Kind::kSymbol, *symbol, offset};
  throw ExpressionError(offset, "unexpected ", Quoted(absl::CHexEscape({rest.data(), 1})),
                        AdviceFor(rest[0]));
}

}  // namespace

std::vector<Token> Tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (size_t offset = 0; offset < text.size();) {
    if (absl::ascii_isspace(text[offset])) {
      ++offset;
    } else {
      tokens.push_back(TokenAt(text, offset));
      offset += tokens.back().text.size();
    }
  }
  tokens.push_back({Token::Kind::kEnd, "", text.size()});
  return tokens;
}

std::string Quoted(std::string_view text) {
  return Cat('"', text.substr(0, kLongestQuote), text.size() > kLongestQuote ? "...\"" : "\"");
}

}  // namespace tilefuzz
