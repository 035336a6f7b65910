// Building messages from strings, numbers, enums and shapes.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tilefuzz {

// An enum with names declares `EnumNames(E)`, which lists them in the order of its values.
template <typename E>
concept NamedEnum = std::is_enum_v<E> && requires(E e) { EnumNames(e); };

template <NamedEnum E>
constexpr std::string_view NameOf(E value) {
  return EnumNames(value)[static_cast<size_t>(value)];
}

template <NamedEnum E>
constexpr std::optional<E> FromName(std::string_view name) {
  const auto& names = EnumNames(E{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<E>(i);
  }
  return std::nullopt;
}

// The shortest text that reads back as the same number, or "nan", "inf" or "-inf".
std::string ToString(double value);

template <typename T>
void Append(std::string& text, const T& part) {
  if constexpr (std::is_convertible_v<T, std::string_view> || std::same_as<T, char>) {
    text += part;
  } else if constexpr (NamedEnum<T>) {
    text += NameOf(part);
  } else if constexpr (std::integral<T>) {
    text += std::to_string(part);
  } else {
    text += ToString(part);
  }
}

// Concatenates. Unlike absl::StrCat it takes std::string_view, named enums and ToString types.
template <typename... Parts>
std::string Cat(const Parts&... parts) {
  std::string text;
  (Append(text, parts), ...);
  return text;
}

template <typename Range>
std::string Join(const Range& parts, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text += std::exchange(before, separator);
    Append(text, part);
  }
  return text;
}

// "1,234,567".
std::string WithCommas(int64_t value);

// `"bf17" is not one of bfloat16, ...`, with a suggestion if the word is near one of them.
std::string NotOneOf(std::string_view word, std::span<const std::string_view> allowed);

// Free text made into one harmless path component, the same on every file system.
std::string SafeFileName(std::string_view name);

// Free text made into one word of a POSIX shell command.
std::string ShellQuote(std::string_view word);

}  // namespace tilefuzz
