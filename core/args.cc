#include "core/args.h"

#include <stdexcept>

#include "core/text.h"

namespace tilefuzz {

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
  const auto found = map_.find(name);
  return found != map_.end() && !std::holds_alternative<std::monostate>(found->second);
}

const ArgValue& Args::Value(std::string_view name) const {
  const auto found = map_.find(name);
  if (found == map_.end()) throw std::out_of_range(Cat("no argument named ", name));
  return found->second;
}

void Args::Set(std::string_view name, ArgValue value) {
  map_.insert_or_assign(std::string(name), std::move(value));
}

void Args::Erase(std::string_view name) { map_.erase(std::string(name)); }

}  // namespace tilefuzz
