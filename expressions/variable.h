// What an expression can name, and the values that it can have. The caller supplies both.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/text.h"

namespace tilefuzz {

// A number (true is 1), or the name of an enum's value or of an op.
using FeatureValue = std::variant<double, std::string_view>;
// Both are absent where a variable has no value, as `in1.w` has none in a call with one input.
using MaybeValue = std::optional<FeatureValue>;
using MaybeList = std::optional<std::vector<double>>;

template <typename T>
MaybeValue ValueOf(const T& value) {
  if constexpr (std::same_as<T, FeatureValue>) {
    return value;
  } else if constexpr (NamedEnum<T>) {
    return NameOf(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return std::string_view(value);
  }
}

enum class ValueKind : uint8_t { kCondition, kWhole, kReal, kWord, kList };

struct ValueType {
  ValueKind kind = ValueKind::kWhole;
  std::vector<std::string_view> words;  // All that a kWord can be.
};

template <NamedEnum E>
ValueType TypeOfEnum() {
  constexpr auto kNames = EnumNames(E{});
  return {ValueKind::kWord, {kNames.begin(), kNames.end()}};
}

struct Variable {
  std::string name;
  ValueType type;
  bool can_be_list = false;      // As `args.dim` can, which is a number for other ops.
  const void* source = nullptr;  // For the caller's own use.
};

// The values of the variables, for one evaluation.
class Values {
 public:
  virtual ~Values() = default;
  virtual MaybeValue Value(const Variable& variable) const = 0;
  virtual MaybeList List(const Variable& variable) const = 0;
};

// What a clause demands of one variable, so that a generator can meet it without filtering.
struct Pin {
  std::string feature;
  std::function<bool(const FeatureValue&)> accepts;
  std::vector<int64_t> hints;  // Numbers near which accepted values are likely to lie.
};

}  // namespace tilefuzz
