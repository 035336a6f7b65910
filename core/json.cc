#include "core/json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "core/spelling.h"

namespace tilefuzz {
namespace {

constexpr int kMaxNesting = 32;
constexpr int kMaxKeys = 4096;  // Objects keep their order, and so are searched linearly.
constexpr size_t kLineWidth = 100;

class BadField : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library's message starts with its own error code, and may quote a whole string.
std::string Describe(const Json::exception& error) {
  constexpr size_t kLongestMessage = 300;
  const std::string_view message = error.what();
  const bool follows_comma = message.ends_with("unexpected '}'; expected string literal") ||
                             message.ends_with("unexpected ']'; expected '[', '{', or a literal");
  return Cat("not valid UTF-8 JSON: ", message.substr(message.find("] ") + 2, kLongestMessage),
             follows_comma ? ". JSON allows no comma before a closing bracket" : "");
}

std::string StepTo(std::string_view key) { return Cat('.', key); }
std::string StepTo(size_t index) { return Cat('[', index, ']'); }

[[noreturn]] void FailAt(std::string_view steps, std::string_view problem) {
  if (steps.starts_with('.')) steps.remove_prefix(1);
  throw BadField(Cat(steps, steps.empty() ? "" : ": ", problem));
}

// The library frees a document without recursion, which is slow. Nesting is bounded here.
void ClearRecursively(Json& value) {
  if (auto* items = value.get_ptr<Json::array_t*>()) {
    for (Json& item : *items) ClearRecursively(item);
    items->clear();
  } else if (auto* members = value.get_ptr<Json::object_t*>()) {
    for (auto& member : *members) ClearRecursively(member.second);
    members->clear();
  }
}

// Builds a document from the parser's events. Unlike the library's builder it refuses a repeated
// key and endless nesting, and never copies a member to make an object grow.
class Builder {
 public:
  Builder() {
    open_.reserve(kMaxNesting);
    values_.reserve(kMaxNesting);
    keys_.reserve(kMaxNesting);
  }

  ~Builder() {
    for (Json& value : values_) ClearRecursively(value);
  }
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  const Json& root() const { return values_.front(); }

  // NOLINTBEGIN(readability-identifier-naming): the library names the events.
  bool null() { return Add(nullptr); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(int64_t value) { return Add(value); }
  bool number_unsigned(uint64_t value) { return Add(value); }
  bool number_float(double value, const std::string& /*text*/) { return Add(value); }
  bool string(const std::string& value) { return Add(value); }
  bool binary(const Json::binary_t& value) { return Add(value); }
  bool start_array(size_t /*size*/) { return Open(/*is_list=*/true); }
  bool start_object(size_t /*size*/) { return Open(/*is_list=*/false); }

  bool key(const std::string& name) {
    const auto first = keys_.begin() + open_.back().first_key;
    const bool repeats = std::find(first, keys_.end(), name) != keys_.end();
    const bool is_surplus = keys_.end() - first == kMaxKeys;
    keys_.push_back(name);
    if (repeats) Fail("is given twice");
    if (is_surplus) Fail(Cat("is past the limit of ", kMaxKeys, " keys"));
    return true;
  }

  bool end_array() {
    return Close(Json::array_t(std::make_move_iterator(values_.begin() + open_.back().first_value),
                               std::make_move_iterator(values_.end())));
  }

  bool end_object() {
    const auto [first_value, first_key, is_list] = open_.back();
    Json::object_t members;
    members.reserve(values_.size() - first_value);
    for (int64_t i = 0; first_key + i < std::ssize(keys_); ++i) {
      members.emplace_back(std::move(keys_[first_key + i]), std::move(values_[first_value + i]));
    }
    return Close(std::move(members));
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) const {
    Fail(Describe(error));
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  // Where the members of a list or an object start, until it is closed.
  struct Start {
    int64_t first_value;
    int64_t first_key;
    bool is_list;
  };

  template <typename Value>
  bool Add(Value&& value) {
    CheckNesting();
    values_.emplace_back(std::forward<Value>(value));
    return true;
  }

  bool Open(bool is_list) {
    CheckNesting();
    open_.push_back({std::ssize(values_), std::ssize(keys_), is_list});
    return true;
  }

  template <typename Members>
  bool Close(Members members) {
    values_.resize(open_.back().first_value);
    keys_.resize(open_.back().first_key);
    open_.pop_back();
    return Add(std::move(members));
  }

  void CheckNesting() const {
    if (open_.size() > kMaxNesting) Fail(Cat("nesting is over the limit of ", kMaxNesting));
  }

  // The message starts with the path to where the parser is.
  [[noreturn]] void Fail(std::string_view problem) const {
    std::string steps;
    for (size_t i = 0; i < open_.size(); ++i) {
      const bool is_innermost = i + 1 == open_.size();
      const Start end = is_innermost ? Start{std::ssize(values_), std::ssize(keys_)} : open_[i + 1];
      const int64_t finished = end.first_value - open_[i].first_value;
      if (open_[i].is_list && !is_innermost) steps += StepTo(finished);
      if (end.first_key - open_[i].first_key > finished) steps += StepTo(keys_[end.first_key - 1]);
    }
    FailAt(steps, problem);
  }

  std::vector<Start> open_;
  std::vector<Json> values_;
  std::vector<std::string> keys_;
};

// Nothing if `to` is not inside `from`.
std::optional<std::string> PathBetween(const Json& from, const Json* to) {
  if (&from == to) return "";
  if (!from.is_structured()) return std::nullopt;
  size_t index = 0;
  for (auto inner = from.begin(); inner != from.end(); ++inner, ++index) {
    if (const std::optional<std::string> rest = PathBetween(*inner, to)) {
      return (from.is_array() ? StepTo(index) : StepTo(inner.key())) + *rest;
    }
  }
  return std::nullopt;
}

// Keys such as "kind" are read before AllowKeys runs, so a typo in one shows up as a missing key.
std::string MisspellingHint(const Json& object, std::string_view steps) {
  const std::string_view key = steps.substr(1);
  if (!object.is_object() || key.find('.') != std::string_view::npos) return "";
  for (const auto& [given, value] : object.get_ref<const Json::object_t&>()) {
    if (given.size() > 2 * key.size()) continue;  // Not a typo, and it may be megabytes long.
    if (NearestWord(given, {&key, 1})) return Cat("; \"", given, "\" may be meant for it");
  }
  return "";
}

std::string Excerpt(const Json& value) {
  constexpr size_t kLongest = 40;
  const std::string text = ToJsonLine(value);
  return text.size() <= kLongest ? text : text.substr(0, kLongest) + "...";
}

// With `indent` the lines are broken where they are too long; `used` is what the line holds so far.
std::string Format(const Json& value, std::optional<size_t> indent = {}, size_t used = 0) {
  if (!value.is_structured()) return ToJsonLine(value);
  if (indent) {
    const bool is_plain_list = value.is_array() && (value.empty() || !value[0].is_structured());
    std::string line = Format(value);
    if (is_plain_list || used + line.size() < kLineWidth) return line;
  }
  std::vector<std::string> parts;
  const std::string margin = indent ? "\n" + std::string(*indent + 2, ' ') : "";
  for (const auto& member : value.items()) {
    const std::string start = margin + (value.is_object() ? ToJsonLine(member.key()) + ": " : "");
    parts.push_back(start + (indent ? Format(member.value(), *indent + 2, start.size())
                                    : Format(member.value())));
  }
  return Cat(value.is_object() ? "{" : "[", Join(parts, indent ? "," : ", "),
             indent ? "\n" + std::string(*indent, ' ') : "", value.is_object() ? "}" : "]");
}

}  // namespace

bool Field::present() const { return value_ != nullptr && !value_->is_null(); }
bool Field::is_bool() const { return present() && value_->is_boolean(); }
bool Field::is_string() const { return present() && value_->is_string(); }
bool Field::is_list() const { return present() && value_->is_array(); }
bool Field::is_object() const { return present() && value_->is_object(); }

const Json& Field::json() const {
  if (value_ == nullptr) Fail(Cat("is missing", MisspellingHint(*nearest_, beyond_)));
  return *value_;
}

template <typename Step>
Field Field::Inner(const Json* value, Step step) const {
  if (value != nullptr && value_ == nearest_) return {value, root_, value};
  return {value, root_, nearest_, beyond_ + StepTo(step)};
}

const Json* Field::Find(std::string_view key) const {
  if (!is_object()) FailType("an object");
  const auto& members = value_->get_ref<const Json::object_t&>();
  const auto found = std::ranges::find(members, key, &Json::object_t::value_type::first);
  return found == members.end() ? nullptr : &found->second;
}

Field Field::operator[](std::string_view key) const { return Inner(Find(key), key); }

bool Field::Has(std::string_view key) const {
  const Json* const member = Find(key);
  return member != nullptr && !member->is_null();
}

std::vector<Field> Field::Items(size_t least, size_t most) const {
  if (!is_list()) FailType("a list");
  const size_t size = value_->size();
  if (least == most && size != least) Fail(Cat("has ", size, " entries, and needs ", least));
  if (size < least) Fail(Cat("has ", size, " entries, and needs at least ", least));
  if (size > most) Fail(Cat("has ", size, " entries, which is over the limit of ", most));
  std::vector<Field> items;
  items.reserve(size);
  for (const Json& item : value_->get_ref<const Json::array_t&>()) {
    items.push_back(Inner(&item, items.size()));
  }
  return items;
}

std::vector<std::pair<std::string, Field>> Field::Members() const {
  if (!is_object()) FailType("an object");
  std::vector<std::pair<std::string, Field>> members;
  members.reserve(value_->size());
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    members.emplace_back(key, Inner(&value, std::string_view(key)));
  }
  return members;
}

bool Field::Bool() const {
  if (!is_bool()) FailType("true or false");
  return value_->get<bool>();
}

std::string Field::String() const {
  if (!is_string()) FailType("a string");
  return value_->get<std::string>();
}

int64_t Field::Integer(int64_t low, int64_t high) const {
  if (!json().is_number()) FailType("a whole number");
  // A long double holds every 64-bit integer, so the range is checked before any conversion.
  const auto number = value_->get<long double>();
  if (value_->is_number_float() && number != std::trunc(number)) FailType("a whole number");
  if (number < low || number > high) {
    Fail(Cat(Excerpt(*value_), " is outside the range ", low, " to ", high));
  }
  return value_->get<int64_t>();
}

double Field::Number() const {
  if (json().is_number()) return value_->get<double>();
  if (*value_ == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (*value_ == "inf") return std::numeric_limits<double>::infinity();
  if (*value_ == "-inf") return -std::numeric_limits<double>::infinity();
  FailType(R"(a number, "nan", "inf" or "-inf")");
}

size_t Field::OneOf(std::span<const std::string_view> names) const {
  if (value_ == nullptr) {
    Fail(Cat("is missing, and needs one of ", Join(names), MisspellingHint(*nearest_, beyond_)));
  }
  const std::string given = String();
  if (const auto found = std::ranges::find(names, given); found != names.end()) {
    return found - names.begin();
  }
  const std::string lower = absl::AsciiStrToLower(given);
  // TTNN puts a module or a type before a word: ttnn.bfloat16, Layout.TILE, BufferType::L1.
  const std::string word = lower.substr(lower.find_last_of(".:") + 1);
  for (const char* suffix : {"", "_layout", "_sharded"}) {
    const auto found = std::ranges::find(names, std::string(absl::StripSuffix(word, suffix)));
    if (found != names.end()) return found - names.begin();
  }
  Fail(NotOneOf(given, names));
}

std::vector<std::string> Field::Strings() const {
  if (!is_list()) return present() ? std::vector{String()} : std::vector<std::string>();
  std::vector<std::string> strings;
  for (const Field& item : Items()) strings.push_back(item.String());
  return strings;
}

void Field::AllowKeys(std::span<const std::string_view> keys) const {
  if (!is_object()) FailType("an object");
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    if (!key.starts_with("x_") && std::ranges::find(keys, key) == keys.end()) {
      (*this)[key].Fail(
          Cat("unknown key: ", keys.empty() ? "none belongs here" : NotOneOf(key, keys)));
    }
  }
}

int Field::CheckFormat(int newest) const {
  const Field format = (*this)["format"];
  const int64_t version = format.Integer(1, std::numeric_limits<int>::max());
  if (version > newest) {
    format.Fail(Cat(version, " is newer than ", newest, ", which this release reads; upgrade it"));
  }
  return static_cast<int>(version);
}

void Field::Fail(std::string_view problem) const {
  FailAt(PathBetween(*root_, nearest_).value_or("") + beyond_, problem);
}

void Field::FailType(std::string_view wanted) const {
  Fail(Cat(Excerpt(json()), " is not ", wanted));
}

absl::Status VisitJson(std::string_view text, const std::function<void(const Field&)>& read) {
  // The parser would take a NUL for the end of the text.
  if (text.find('\0') != std::string_view::npos) {
    return Invalid("not valid UTF-8 JSON: it has a NUL byte, as text saved as UTF-16 has");
  }
  try {
    Builder builder;
    Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    read(Field(&builder.root()));
    return absl::OkStatus();
  } catch (const BadField& error) {
    return Invalid(error.what());
  } catch (const Json::exception& error) {
    return Invalid(Describe(error));
  }
}

Json NumberToJson(double value) {
  if (!std::isfinite(value)) return ToString(value);
  const bool is_negative_zero = value == 0 && std::signbit(value);
  if (value == std::trunc(value) && std::abs(value) <= 0x1p53 && !is_negative_zero) {
    return static_cast<int64_t>(value);
  }
  return value;
}

std::string ToJsonLine(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string ToJsonDocument(const Json& value) { return Format(value, 0) + "\n"; }

}  // namespace tilefuzz
