// Gathers the specs of the families that ops/CMakeLists.txt lists.
#include <unordered_map>

#include "ops/spec/op_spec.h"

namespace tilefuzz {

#define TILEFUZZ_FAMILY(family) \
  namespace family {            \
  std::vector<OpSpec> Specs();  \
  }
#include "families.inc"
#undef TILEFUZZ_FAMILY

std::span<const OpSpec> AllOps() {
  static const std::vector<OpSpec> all = [] {
    std::vector<OpSpec> ops;
    const auto add = [&](std::string_view family, std::vector<OpSpec> specs) {
      for (OpSpec& spec : specs) ops.emplace_back(std::move(spec)).family = family;
    };
#define TILEFUZZ_FAMILY(family) add(#family, family::Specs());
#include "families.inc"
#undef TILEFUZZ_FAMILY
    return ops;
  }();
  return all;
}

const OpSpec* FindOp(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const OpSpec*> ops;
    for (const OpSpec& op : AllOps()) ops[op.name] = &op;
    return ops;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::vector<std::string_view> OpNames() {
  std::vector<std::string_view> names;
  for (const OpSpec& op : AllOps()) names.push_back(op.name);
  return names;
}

}  // namespace tilefuzz
