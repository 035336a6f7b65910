#include "properties/stable_words.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool IsDigit(char c) { return absl::ascii_isdigit(c); }
bool IsHexDigit(char c) { return absl::ascii_isxdigit(c); }
bool IsInWord(char c) { return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c); }
bool IsInPath(char c) {
  return IsInWord(c) || std::string_view("/.-+@~").find(c) != std::string::npos;
}

std::string_view LeadingRun(std::string_view text, bool (*belongs)(char)) {
  return {text.begin(), std::ranges::find_if_not(text, belongs)};
}

bool StartsWithUuid(std::string_view text) {
  constexpr std::string_view kPattern = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text.substr(0, kPattern.size()), kPattern, [](char c, char wanted) {
    return wanted == 'x' ? IsHexDigit(c) : c == '-' || c == '_';
  });
}

bool IsTemporary(std::string_view path) {
  const std::string lower = absl::AsciiStrToLower(std::string(path));
  return std::ranges::any_of(
      std::array{"/tmp", "/temp/", "/scratch/", "/dev/shm/"},
      [&](const char* part) { return lower.find(part) != std::string::npos; });
}

// Of an absolute path only the file's name is left, and of a temporary one nothing.
std::string WithoutFoldersAndUuids(std::string_view message) {
  constexpr size_t kUuidLength = 36;
  std::string text;
  while (!message.empty()) {
    if (StartsWithUuid(message)) {
      message.remove_prefix(kUuidLength);
    } else if (message[0] == '/' && (text.empty() || !IsInWord(text.back()))) {
      const std::string_view path = LeadingRun(message, IsInPath);
      message.remove_prefix(IsTemporary(path) ? path.size() : path.rfind('/') + 1);
    } else {
      text += message[0];
      message.remove_prefix(1);
    }
  }
  return text;
}

// A hash, an address, or letters with digits strewn among them.
bool LooksRandom(std::string_view part) {
  if (std::ranges::all_of(part, IsHexDigit)) {
    return part.size() >= (std::ranges::any_of(part, IsDigit) ? 5 : 6);
  }
  int numbers = 0;
  for (size_t i = 0; i < part.size(); ++i) {
    numbers += IsDigit(part[i]) && (i == 0 || !IsDigit(part[i - 1])) ? 1 : 0;
  }
  return part.size() >= 8 && numbers >= 2;
}

// As in uint8, L1, in0 and conv2d.
bool DigitsAreMeaningful(std::string_view letters, std::string_view rest) {
  constexpr std::array<std::string_view, 14> kStarts = {
      "bfloat", "float", "uint", "int", "bfp", "bf", "fp", "f", "i", "u", "l", "in", "hifi", "log"};
  return std::ranges::count(kStarts, absl::AsciiStrToLower(std::string(letters))) > 0 ||
         (rest.size() == 2 && absl::ascii_tolower(rest[1]) == 'd');
}

std::string_view StablePart(std::string_view part) {
  const size_t digit = std::min(part.find_first_of(kDigits), part.size());
  if (LooksRandom(part)) return "";
  const std::string_view letters = part.substr(0, digit);
  return digit > 0 && DigitsAreMeaningful(letters, part.substr(digit)) ? part : letters;
}

std::string StableWord(std::string_view word) {
  constexpr size_t kShortestTemporaryName = 9;
  if (IsDigit(word[0]) || (word.starts_with("tmp") && word.size() >= kShortestTemporaryName)) {
    return "";
  }
  std::vector<std::string_view> parts;
  while (!word.empty()) {
    const size_t length = std::min(word.find('_'), word.size());
    const std::string_view part = StablePart(word.substr(0, length));
    if (!part.empty()) parts.push_back(part);
    word.remove_prefix(std::min(length + 1, word.size()));
  }
  return Join(parts, "_");
}

}  // namespace

std::string StableWords(std::string_view message) {
  const std::string text = WithoutFoldersAndUuids(message);
  std::vector<std::string> words;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = LeadingRun(rest, IsInWord);
    rest.remove_prefix(std::max<size_t>(word.size(), 1));
    if (word.empty()) continue;
    if (std::string stable = StableWord(word); !stable.empty()) words.push_back(std::move(stable));
  }
  return Join(words, " ");
}

}  // namespace tilefuzz
