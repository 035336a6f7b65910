#include "ops/bindings/python_syntax.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "core/legible.h"
#include "core/text.h"

namespace tilefuzz::python {
namespace {

constexpr size_t kColumns = 100;
constexpr size_t kIndent = 4;
constexpr size_t kLongestIdentifier = 60;
constexpr char kKeywords[] =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

// One pair of brackets, and the items between them.
struct Brackets {
  size_t open = 0;
  size_t close = 0;
  std::vector<std::string_view> items;
};

// Considers only outermost brackets.
Brackets LongestBrackets(std::string_view code) {
  Brackets longest;
  Brackets current;
  size_t item_start = 0;
  int depth = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    if (c == '"') {
      while (code[++i] != '"') i += code[i] == '\\' ? 1 : 0;
    } else if (c == '(' || c == '[') {
      if (depth++ > 0) continue;
      current = {.open = i};
      item_start = i + 1;
    } else if (c == ',' && depth == 1) {
      current.items.push_back(code.substr(item_start, i - item_start));
      item_start = i + 2;
    } else if ((c == ')' || c == ']') && --depth == 0) {
      current.items.push_back(code.substr(item_start, i - item_start));
      current.close = i;
      if (i - current.open > std::max<size_t>(longest.close - longest.open, 1)) longest = current;
    }
  }
  return longest;
}

// Puts as many items on a line as fit.
std::string Filled(const std::vector<std::string_view>& items, size_t indent) {
  std::string text;
  std::string line;
  for (const std::string_view item : items) {
    if (!line.empty() && indent + line.size() + item.size() + 2 > kColumns) {
      text += Cat(std::string(indent, ' '), std::exchange(line, ""), "\n");
    }
    line += Cat(line.empty() ? "" : " ", item, ",");
  }
  return Cat(text, std::string(indent, ' '), line, "\n");
}

std::string WrappedItems(const std::vector<std::string_view>& items, size_t indent) {
  const std::string together = Join(items);
  if (items.size() == 1 || indent + together.size() <= kColumns) return Wrapped(together, indent);
  constexpr size_t kMaxItemsOnePerLine = 16;
  if (items.size() > kMaxItemsOnePerLine || together.find_first_of("[=") == std::string::npos) {
    return Filled(items, indent);
  }
  std::string text;
  for (const std::string_view item : items) text += Wrapped(Cat(item, ","), indent);
  return text;
}

}  // namespace

Lines& operator+=(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
  return lines;
}

std::string Number(double value) {
  return std::isfinite(value) ? ToString(value) : Cat("float(\"", value, "\")");
}

std::string Float(double value) {
  const std::string number = Number(value);
  return number.find_first_not_of("-0123456789") == std::string::npos ? number + ".0" : number;
}

std::string Quoted(std::string_view text) {
  return Cat('"', absl::Utf8SafeCEscape(Legible(text)), '"');
}

std::string Literal(const ArgValue& value) {
  if (std::holds_alternative<std::monostate>(value)) return "None";
  if (const bool* flag = std::get_if<bool>(&value)) return *flag ? "True" : "False";
  if (const double* number = std::get_if<double>(&value)) return Float(*number);
  if (const std::string* word = std::get_if<std::string>(&value)) return Quoted(*word);
  const Pairs* pairs = std::get_if<Pairs>(&value);
  if (pairs == nullptr) return ToString(value);
  Lines tuples;
  tuples.reserve(pairs->size());
  for (const auto& [first, second] : *pairs) tuples.push_back(Cat("(", first, ", ", second, ")"));
  return Cat("[", Join(tuples), "]");
}

std::string Invoke(std::string_view function, Lines arguments) {
  std::erase(arguments, "");
  return Cat(function, "(", Join(arguments), ")");
}

Lines Comment(std::string_view text) {
  constexpr size_t kRoom = kColumns - kIndent;
  Lines comment;
  for (const absl::string_view line : absl::StrSplit(Legible(text), '\n', absl::SkipWhitespace())) {
    comment.emplace_back("#");
    for (const absl::string_view word : absl::StrSplit(line, ' ', absl::SkipWhitespace())) {
      const size_t used = comment.back().size();
      if (used > 1 && used + 1 + word.size() > kRoom) comment.emplace_back("#");
      comment.back() += Cat(" ", std::string(word));
    }
  }
  return comment;
}

std::string Wrapped(std::string_view statement, size_t indent) {
  if (statement.empty()) return "\n";
  const size_t own_indent = statement.find_first_not_of(' ');
  statement.remove_prefix(own_indent);
  indent += own_indent;
  const std::string margin(indent, ' ');
  const bool stays = indent + statement.size() <= kColumns || statement.starts_with('#');
  const Brackets brackets = stays ? Brackets() : LongestBrackets(statement);
  if (brackets.items.empty()) return Cat(margin, statement, "\n");
  return Cat(margin, statement.substr(0, brackets.open + 1), "\n",
             WrappedItems(brackets.items, indent + kIndent),
             Wrapped(statement.substr(brackets.close), indent));
}

std::string Identifier(std::string_view text) {
  std::string name;
  for (const char c : text.substr(0, kLongestIdentifier)) {
    if (absl::ascii_isalnum(c)) {
      name += c;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() || absl::ascii_isdigit(name[0]) ? "t" + name : name;
}

Scope::Scope(const Lines& reserved) {
  taken_ = absl::StrSplit(kKeywords, ' ');
  taken_.insert(reserved.begin(), reserved.end());
}

const Variables& Scope::operator[](const std::string& tensor) {
  const auto [entry, is_new] = variables_.try_emplace(tensor);
  if (is_new) {
    const std::string name = Claim(Identifier(tensor));
    entry->second = {name, Claim("torch_" + name), Claim(name + "_memory")};
  }
  return entry->second;
}

std::string Scope::Claim(const std::string& wanted) {
  std::string name = wanted;
  for (int count = 2; !taken_.insert(name).second; ++count) name = Cat(wanted, "_", count);
  return name;
}

}  // namespace tilefuzz::python
