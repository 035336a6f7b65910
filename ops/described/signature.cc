#include "ops/described/signature.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "expressions/expression.h"

namespace tilefuzz::described {
namespace {

constexpr size_t kLongestSignature = 4096;
// As many as have features, such as `in7.w`.
constexpr size_t kMostTensors = 8;

std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

// At the commas that are in no brackets. As in Python, the last item may be followed by one.
absl::StatusOr<std::vector<std::string_view>> SplitAtCommas(std::string_view text) {
  std::vector<std::string_view> items;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth >= 0; ++i) {
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
    if (text[i] != ',' || depth != 0) continue;
    items.push_back(Trimmed(text.substr(start, i - start)));
    start = i + 1;
  }
  if (depth != 0) return Invalid("the brackets in `", Trimmed(text), "` do not match");
  if (const std::string_view last = Trimmed(text.substr(start)); !last.empty())
    items.push_back(last);
  return items;
}

// Removes `mark` and all after it from the text, and returns what followed the mark.
std::optional<std::string> CutAt(std::string_view& text, char mark) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string rest(Trimmed(text.substr(at + 1)));
  text = Trimmed(text.substr(0, at));
  return rest;
}

absl::StatusOr<DimDescription> ParseDim(const std::string_view whole, bool of_input) {
  std::string_view text = whole;
  const std::optional<std::string> only_if = CutAt(text, '?');
  const std::optional<std::string> axis = CutAt(text, '@');
  const std::optional<std::string> other_size = CutAt(text, '|');
  const bool is_group = text.starts_with('*');
  if (is_group) text = Trimmed(text.substr(1));
  const auto fail = [&](std::string_view why) { return Invalid("`", whole, "`: ", why); };
  if (text.empty() || only_if == "") return fail("a dim is missing");
  if (text == "...") return fail("write any number of dims as *name");
  if (is_group && !Expression::IsName(text)) return fail("a name must follow the *");
  if (axis && (is_group || !Expression::IsName(*axis)))
    return fail("an axis is written as one dim, @ and the name of an argument");
  if (other_size && other_size != "1") return fail("only 1 can follow the |");
  if (of_input && only_if) return fail("only an output has dims that depend on a condition");
  if (!of_input && (axis || other_size)) return fail("only an input has @ and |1");
  return DimDescription{std::string(text), is_group, other_size.has_value(), axis.value_or(""),
                        only_if.value_or("")};
}

absl::StatusOr<TensorDescription> ParseTensor(const std::string_view whole, bool is_input) {
  std::string_view name = whole;
  const std::string shape = CutAt(name, ':').value_or("");
  TensorDescription tensor = {.optional = is_input && name.ends_with('?')};
  if (tensor.optional) name = Trimmed(name.substr(0, name.size() - 1));
  if (is_input && name.ends_with(']')) {
    name.remove_suffix(1);
    tensor.count = CutAt(name, '[').value_or("");
    if (!Expression::IsName(tensor.count) || tensor.optional)
      return Invalid("`", whole, "`: a list of tensors is written as in xs[m]: [h, w]");
  }
  if (!Expression::IsName(name) || !shape.starts_with('[') || !shape.ends_with(']'))
    return Invalid("`", whole, "` is not a name and a shape, as in x: [h, w]");
  tensor.name = name;
  ASSIGN_OR_RETURN(const auto dims,
                   SplitAtCommas(std::string_view(shape).substr(1, shape.size() - 2)));
  if (dims.size() > kMaxRank) return Invalid(name, " has over ", kMaxRank, " dims");
  for (const std::string_view dim : dims) {
    ASSIGN_OR_RETURN(tensor.dims.emplace_back(), ParseDim(dim, is_input));
  }
  return tensor;
}

absl::StatusOr<std::vector<TensorDescription>> ParseTensors(std::string_view text, bool is_input) {
  ASSIGN_OR_RETURN(const auto items, SplitAtCommas(text));
  if (items.empty() || items.size() > kMostTensors)
    return Invalid("an op has 1 to ", kMostTensors, is_input ? " inputs" : " outputs");
  std::vector<TensorDescription> tensors;
  for (const std::string_view item : items) {
    ASSIGN_OR_RETURN(TensorDescription tensor, ParseTensor(item, is_input));
    if (std::ranges::count(tensors, tensor.name, &TensorDescription::name) > 0)
      return Invalid(tensor.name, " is named twice");
    if (!tensors.empty() && !tensors.back().count.empty())
      return Invalid("a list of tensors must be the last input");
    tensors.push_back(std::move(tensor));
  }
  if (tensors[0].optional) return Invalid("the first input cannot be optional");
  return tensors;
}

}  // namespace

absl::StatusOr<Signature> ParseSignature(std::string_view text) {
  if (text.size() > kLongestSignature)
    return Invalid("it is over the limit of ", kLongestSignature, " characters");
  const size_t arrow = text.find("->");
  if (arrow == std::string_view::npos)
    return Invalid("it has no -> before the outputs, as in x: [*s] -> y: [*s]");
  Signature signature;
  ASSIGN_OR_RETURN(signature.inputs, ParseTensors(text.substr(0, arrow), /*is_input=*/true));
  ASSIGN_OR_RETURN(signature.outputs, ParseTensors(text.substr(arrow + 2), /*is_input=*/false));
  return signature;
}

std::vector<std::string> NamesIn(std::string_view expression) {
  const auto is_letter = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  std::vector<std::string> names;
  while (!expression.empty()) {
    const size_t length = std::ranges::find_if_not(expression, is_letter) - expression.begin();
    const std::string_view word = expression.substr(0, length);
    expression.remove_prefix(std::max<size_t>(length, 1));
    const bool is_function = Trimmed(expression).starts_with('(');
    if (Expression::IsName(word) && !is_function && word != "true" && word != "false")
      names.emplace_back(word);
  }
  return names;
}

std::string ToString(const TensorDescription& tensor) {
  std::vector<std::string> dims;
  dims.reserve(tensor.dims.size());
  for (const DimDescription& dim : tensor.dims) {
    dims.push_back(Cat(dim.is_group ? "*" : "", dim.size, dim.broadcasts ? "|1" : "",
                       dim.axis.empty() ? "" : "@", dim.axis, dim.only_if.empty() ? "" : "?",
                       dim.only_if));
  }
  return Cat(tensor.name, ": [", Join(dims), "]");
}

}  // namespace tilefuzz::described
