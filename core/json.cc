#include "core/json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace tilefuzz {
namespace {

constexpr int kMaxNesting = 32;
constexpr size_t kMaxKeys = 4096;  // Objects keep their order, and so are searched linearly.
constexpr size_t kLineWidth = 100;

class BadField : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Refuses what the parser would accept: a repeated key, of which it keeps one, and endless nesting.
class StructureCheck {
 public:
  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kMaxNesting) throw BadField(Cat("nesting is over the limit of ", kMaxNesting));
    if (event == Json::parse_event_t::object_start) objects_.emplace_back();
    if (event == Json::parse_event_t::object_end) objects_.pop_back();
    if (event == Json::parse_event_t::key) {
      Object& object = objects_.back();
      object.last_key = parsed.get<std::string>();
      if (!object.keys.insert(object.last_key).second) Fail("is given twice");
      if (object.keys.size() > kMaxKeys) Fail(Cat("is past the limit of ", kMaxKeys, " keys"));
    }
    return true;
  }

  // The keys that lead to where the parser is, with ": " after them if there are any.
  std::string Place() const {
    std::vector<std::string> path;
    for (const Object& object : objects_) {
      if (!object.keys.empty()) path.push_back(object.last_key);
    }
    return path.empty() ? "" : Join(path, ".") + ": ";
  }

 private:
  struct Object {
    std::set<std::string> keys;
    std::string last_key;
  };

  [[noreturn]] void Fail(std::string_view problem) const { throw BadField(Cat(Place(), problem)); }

  std::vector<Object> objects_;
};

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
  if (value_ == nullptr) Fail("is missing");
  return *value_;
}

Field Field::operator[](std::string_view key) const {
  if (!is_object()) FailType("an object");
  const auto member = value_->find(key);
  return Field(member == value_->end() ? nullptr : &*member,
               path_.empty() ? std::string(key) : Cat(path_, ".", key));
}

std::vector<Field> Field::Items(size_t least, size_t most) const {
  if (!is_list()) FailType("a list");
  const size_t size = value_->size();
  if (least == most && size != least) Fail(Cat("has ", size, " entries, and needs ", least));
  if (size < least) Fail(Cat("has ", size, " entries, and needs at least ", least));
  if (size > most) Fail(Cat("has ", size, " entries, which is over the limit of ", most));
  std::vector<Field> items;
  items.reserve(size);
  for (size_t i = 0; i < size; ++i) items.emplace_back(&(*value_)[i], Cat(path_, "[", i, "]"));
  return items;
}

std::vector<std::pair<std::string, Field>> Field::Members() const {
  if (!is_object()) FailType("an object");
  std::vector<std::pair<std::string, Field>> members;
  for (const auto& member : value_->items()) {
    members.emplace_back(member.key(), (*this)[member.key()]);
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
  if (number != std::trunc(number)) FailType("a whole number");
  if (number < low || number > high) {
    Fail(Cat(Excerpt(*value_), " is outside the range ", low, " to ", high));
  }
  return static_cast<int64_t>(number);
}

double Field::Number() const {
  if (json().is_number()) return value_->get<double>();
  if (*value_ == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (*value_ == "inf") return std::numeric_limits<double>::infinity();
  if (*value_ == "-inf") return -std::numeric_limits<double>::infinity();
  FailType(R"(a number, "nan", "inf" or "-inf")");
}

size_t Field::OneOf(std::span<const std::string_view> names) const {
  const std::string lower = absl::AsciiStrToLower(String());
  const absl::string_view word = absl::StripPrefix(lower, "ttnn.");
  auto found = std::ranges::find(names, std::string(word));
  if (found == names.end()) {
    found = std::ranges::find(names, std::string(absl::StripSuffix(word, "_layout")));
  }
  if (found == names.end()) Fail(NotOneOf(String(), names));
  return found - names.begin();
}

std::vector<std::string> Field::Strings() const {
  if (!is_list()) return present() ? std::vector{String()} : std::vector<std::string>();
  std::vector<std::string> strings;
  for (const Field& item : Items()) strings.push_back(item.String());
  return strings;
}

void Field::AllowKeys(std::span<const std::string_view> keys) const {
  if (!is_object()) FailType("an object");
  for (const auto& member : value_->items()) {
    const std::string& key = member.key();
    if (!key.starts_with("x_") && std::ranges::find(keys, key) == keys.end()) {
      (*this)[key].Fail(
          Cat("unknown key: ", keys.empty() ? "none belongs here" : NotOneOf(key, keys)));
    }
  }
}

void Field::CheckFormat(int newest) const {
  const Field format = (*this)["format"];
  const int64_t version = format.Integer(1, std::numeric_limits<int>::max());
  if (version > newest) {
    format.Fail(Cat(version, " is newer than ", newest, ", which this release reads; upgrade it"));
  }
}

void Field::Fail(std::string_view problem) const {
  throw BadField(path_.empty() ? std::string(problem) : Cat(path_, ": ", problem));
}

void Field::FailType(std::string_view wanted) const {
  Fail(Cat(Excerpt(json()), " is not ", wanted));
}

absl::Status VisitJson(std::string_view text, const std::function<void(const Field&)>& read) {
  StructureCheck structure;
  try {
    const Json root = Json::parse(text, std::ref(structure), /*allow_exceptions=*/true,
                                  /*ignore_comments=*/true);
    read(Field(&root));
    return absl::OkStatus();
  } catch (const BadField& error) {
    return Invalid(error.what());
  } catch (const Json::exception& error) {
    // The library's message starts with its own error code, and may quote a whole string.
    constexpr size_t kLongestMessage = 300;
    const std::string_view message = error.what();
    return Invalid(structure.Place(), "not valid UTF-8 JSON: ",
                   message.substr(message.find("] ") + 2, kLongestMessage));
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
