// Gathers the specs of the families that ops/CMakeLists.txt lists.
#include <algorithm>

#include "ops/op_spec.h"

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
  const auto found = std::ranges::find(AllOps(), name, &OpSpec::name);
  return found == AllOps().end() ? nullptr : &*found;
}

std::vector<std::string_view> OpNames() {
  std::vector<std::string_view> names;
  for (const OpSpec& op : AllOps()) names.push_back(op.name);
  return names;
}

}  // namespace tilefuzz
