#include "corpus/import/value.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/case/limits.h"

namespace tilefuzz::importing {
namespace {

constexpr int kMaxListNesting = 4;

// Braces are not counted: TTNN prints some that it never closes.
std::vector<std::string_view> SplitAtOuterCommas(std::string_view text) {
  std::vector<std::string_view> items;
  int64_t depth = 0;
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[' || text[i] == '(') ++depth;
    if (text[i] == ']' || text[i] == ')') --depth;
    if (text[i] != ',' || depth != 0) continue;
    items.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  if (!Trimmed(text.substr(start)).empty()) items.push_back(text.substr(start));
  return items;
}

bool IsList(std::string_view text) {
  const bool is_json_object = text.starts_with("{\"");
  return (text.starts_with('[') && text.ends_with(']')) ||
         (text.starts_with('(') && text.ends_with(')')) ||
         (text.starts_with('{') && text.ends_with('}') && !is_json_object);
}

// "[1, 2]" of "Shape([1, 2])" or "SmallVector([1, 2])"; any other text as it is.
std::string_view WithoutListType(std::string_view text) {
  const size_t open = text.find('(');
  const bool is_typed = open != std::string_view::npos && open > 0 && text.ends_with("])") &&
                        text.find('[') == open + 1 && text.find_first_of("={") > open;
  return is_typed ? text.substr(open + 1, text.size() - open - 2) : text;
}

Value ReadNested(std::string_view text, const std::function<Value(std::string_view)>& read_other,
                 int depth) {
  text = WithoutListType(Trimmed(text));
  if (text == "None" || text == "nullopt" || text == "std::nullopt") return {};
  if (text == "True" || text == "true") return {1.0};
  if (text == "False" || text == "false") return {0.0};
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size()) return {number};
  if (!IsList(text)) return read_other(text);
  if (depth == kMaxListNesting) return {MissingValue{"is nested too deeply"}};
  std::vector<Value> items;
  for (const std::string_view item : SplitAtOuterCommas(text.substr(1, text.size() - 2))) {
    items.push_back(ReadNested(item, read_other, depth + 1));
  }
  return {std::move(items)};
}

}  // namespace

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::string Lowered(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

Value ReadLiteral(std::string_view text, const std::function<Value(std::string_view)>& read_other) {
  return ReadNested(text, read_other, 0);
}

Value TensorOfShape(const Value& sizes) {
  const auto* list = sizes.As<std::vector<Value>>();
  if (list == nullptr) return {MissingValue{"has no shape in the trace"}};
  if (list->size() > kMaxRank)
    return {MissingValue{Cat("has a rank over the limit of ", kMaxRank)}};
  TensorSpec spec;
  for (const Value& item : *list) {
    const auto* size = item.As<double>();
    if (size == nullptr) return {MissingValue{"has a symbolic size"}};
    if (!(*size >= 0 && *size <= kMaxDim && *size == std::trunc(*size))) {
      return {MissingValue{Cat("has a size that is no whole number from 0 to ", kMaxDim)}};
    }
    spec.shape.dims().push_back(static_cast<int64_t>(*size));
  }
  return {spec};
}

}  // namespace tilefuzz::importing
