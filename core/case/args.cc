#include "core/case/args.h"

#include <algorithm>
#include <stdexcept>

#include "core/text.h"

namespace tilefuzz {
namespace {

// With so few arguments, a linear search is faster than the map's.
const ArgValue* Find(const Args::Map& args, std::string_view name) {
  for (const auto& [key, value] : args) {
    if (key == name) return &value;
  }
  return nullptr;
}

}  // namespace

std::string ToString(const ArgValue& value) {
  return std::visit(
      []<typename T>(const T& held) -> std::string {
        if constexpr (std::same_as<T, std::monostate>) {
          return "none";
        } else if constexpr (std::same_as<T, bool>) {
          return held ? "true" : "false";
        } else if constexpr (std::same_as<T, Pairs>) {
          std::vector<Dims> pairs(held.begin(), held.end());
          return Cat("[", Join(pairs), "]");
        } else {
          return Cat(held);
        }
      },
      value);
}

bool Args::Has(std::string_view name) const {
  const ArgValue* const value = Find(map_, name);
  return value != nullptr && !std::holds_alternative<std::monostate>(*value);
}

const ArgValue& Args::Value(std::string_view name) const {
  const ArgValue* const value = Find(map_, name);
  if (value == nullptr) throw std::out_of_range(Cat("no argument named ", name));
  return *value;
}

void Args::Set(std::string_view name, ArgValue value) {
  map_.insert_or_assign(std::string(name), std::move(value));
}

void Args::EraseConfig(std::string_view keyword) {
  std::erase_if(map_, [&](const auto& arg) { return ConfigKeywordOf(arg.first) == keyword; });
}

bool Args::HasConfig() const {
  return std::ranges::any_of(map_, [](const auto& x) { return !ConfigKeywordOf(x.first).empty(); });
}

void Args::Erase(std::string_view name) { map_.erase(std::string(name)); }

}  // namespace tilefuzz
