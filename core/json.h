// Reading JSON strictly and writing it readably. Every number in every file is checked here, since
// the library would read 1.9 as 1 and -1 as 4294967295.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/status.h"

namespace tilefuzz {

using Json = nlohmann::ordered_json;

// A place in a document, which may be absent; null counts as absent. Where the value is not what a
// method asks for, the method throws, and ReadJson turns that into a Status that names the place.
class Field {
 public:
  explicit Field(const Json* root) : Field(root, root, root) {}

  bool present() const;
  bool is_bool() const;
  bool is_string() const;
  bool is_list() const;
  bool is_object() const;
  const Json& json() const;

  // The same place, with `fallback` in it if it is absent.
  Field Or(const Json& fallback) const {
    return present() ? *this : Field(&fallback, root_, nearest_, beyond_);
  }
  Field operator[](std::string_view key) const;
  // Whether that member is present.
  bool Has(std::string_view key) const;
  std::vector<Field> Items(size_t least = 0,
                           size_t most = std::numeric_limits<size_t>::max()) const;
  // A single value counts as a list of one.
  std::vector<Field> OneOrMore() const { return is_list() ? Items(1) : std::vector{*this}; }
  // In document order.
  std::vector<std::pair<std::string, Field>> Members() const;

  bool Bool() const;
  std::string String() const;
  std::string StringOr(std::string_view fallback) const {
    return present() ? String() : std::string(fallback);
  }
  // A list of strings, or a single one. Empty if the field is absent.
  std::vector<std::string> Strings() const;
  // 32.0 is an integer; 32.5 is not.
  int64_t Integer(int64_t low, int64_t high) const;
  int64_t Count() const { return Integer(0, int64_t{1} << 53); }
  // Also takes "nan", "inf" and "-inf".
  double Number() const;
  // The position in `names` of this word. TILE and ttnn.TILE_LAYOUT are read as tile.
  size_t OneOf(std::span<const std::string_view> names) const;
  template <NamedEnum E>
  E Enum() const {
    return static_cast<E>(OneOf(EnumNames(E{})));
  }

  // Any other key is an error, unless it starts with "x_".
  void AllowKeys(std::span<const std::string_view> keys) const;
  void AllowKeys(std::initializer_list<std::string_view> keys) const {
    AllowKeys(std::span(keys.begin(), keys.size()));
  }
  // Returns the object's "format", and fails if it is newer than this release reads.
  int CheckFormat(int newest) const;
  [[noreturn]] void Fail(std::string_view problem) const;
  // Unwraps `result`, or reports its error at this field.
  template <typename T>
  T Checked(absl::StatusOr<T> result) const {
    if (!result.ok()) Fail(MessageOf(result.status()));
    return *std::move(result);
  }

 private:
  Field(const Json* value, const Json* root, const Json* nearest, std::string beyond = {})
      : value_(value), root_(root), nearest_(nearest), beyond_(std::move(beyond)) {}

  [[noreturn]] void FailType(std::string_view wanted) const;

  const Json* Find(std::string_view key) const;
  // The member or item that `step`, a key or an index, leads to.
  template <typename Step>
  Field Inner(const Json* value, Step step) const;

  const Json* value_;
  // The field's path is built only for an error: from `root_` to `nearest_`, the deepest value that
  // exists, and then `beyond_`.
  const Json* root_;
  const Json* nearest_;
  std::string beyond_;
};

// Parses `text`, which may have comments and a byte-order mark but no key twice, and calls `read`.
absl::Status VisitJson(std::string_view text, const std::function<void(const Field&)>& read);

template <typename Read>
auto ReadJson(std::string_view text, Read read) -> absl::StatusOr<decltype(read(Field(nullptr)))> {
  std::optional<decltype(read(Field(nullptr)))> result;
  RETURN_IF_ERROR(VisitJson(text, [&](const Field& root) { result = read(root); }));
  return *std::move(result);
}

// A number that Field::Number reads back the same. Whole numbers have no fraction.
Json NumberToJson(double value);

// Invalid UTF-8 in strings is replaced.
std::string ToJsonLine(const Json& value);
// Indented, but with whatever fits on a line kept on one. Ends with a newline.
std::string ToJsonDocument(const Json& value);

}  // namespace tilefuzz
