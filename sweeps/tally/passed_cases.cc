#include "sweeps/tally/passed_cases.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

}  // namespace

std::vector<int64_t> PassedCases::Indices() const {
  std::vector<int64_t> indices;
  for (int64_t index = 0; index < kFirst; ++index) {
    if (Has(index)) indices.push_back(index);
  }
  return indices;
}

std::string PassedCases::ToText() const {
  std::string text;
  for (int64_t first = 0; first < kFirst; first += 4) {
    size_t digit = 0;
    for (int bit = 0; bit < 4; ++bit) digit |= Has(first + bit) ? 1U << bit : 0;
    text += kHexDigits[digit];
  }
  text.resize(text.find_last_not_of('0') + 1);
  return text;
}

PassedCases PassedCases::Read(const Field& field) {
  PassedCases passed;
  const std::string text = field.StringOr("");
  for (int64_t i = 0; i < 4 * std::ssize(text); ++i) {
    const size_t digit = kHexDigits.find(text[i / 4]);
    if (digit == std::string_view::npos) field.Fail("is not hex digits");
    if ((digit >> i % 4 & 1) != 0) passed.Add(i);
  }
  return passed;
}

}  // namespace tilefuzz
