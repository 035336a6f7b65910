// A step's arguments: a plain map, whose meaning only the op knows.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/tensor/shape.h"

namespace tilefuzz {

using Pairs = std::vector<std::array<int64_t, 2>>;

// std::monostate is an explicit "none", such as the dim of an argmax over all elements.
using ArgValue = std::variant<std::monostate, bool, int64_t, double, std::string, Dims, Pairs>;

std::string ToString(const ArgValue& value);

// The fields of a config are arguments with dotted names, such as "program_config.per_core_M".
// This gives the part before the dot, or nothing for a plain argument.
inline std::string_view ConfigKeywordOf(std::string_view name) {
  const size_t dot = name.find('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}
// The argument that names the config's class.
inline std::string ConfigTypeKey(std::string_view keyword) {
  return std::string(keyword) + ".type";
}

// Asking for an absent argument, or for one as the wrong type, is misuse and throws.
class Args {
 public:
  using Map = std::map<std::string, ArgValue, std::less<>>;

  bool Has(std::string_view name) const;
  const ArgValue& Value(std::string_view name) const;
  bool Bool(std::string_view name) const { return std::get<bool>(Value(name)); }
  int64_t Int(std::string_view name) const { return std::get<int64_t>(Value(name)); }
  double Number(std::string_view name) const { return std::get<double>(Value(name)); }
  const std::string& Word(std::string_view name) const {
    return std::get<std::string>(Value(name));
  }
  const Dims& List(std::string_view name) const { return std::get<Dims>(Value(name)); }
  const Pairs& PairList(std::string_view name) const { return std::get<Pairs>(Value(name)); }

  void Set(std::string_view name, ArgValue value);
  void Erase(std::string_view name);
  void EraseConfig(std::string_view keyword);
  bool HasConfig() const;

  const Map& map() const { return map_; }
  Map& map() { return map_; }

 private:
  Map map_;
};

}  // namespace tilefuzz
