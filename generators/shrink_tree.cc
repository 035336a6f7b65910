#include "generators/shrink_tree.h"

#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrinkable/Create.h>

#include <nlohmann/json.hpp>

#include "core/spec_json.h"
#include "generators/simpler.h"

namespace tilefuzz {

rc::Shrinkable<Case> ShrinkTree(Case c, const Chip& chip) {
  return rc::shrinkable::shrinkRecur(std::move(c), [chip = &chip](const Case& parent) {
    return rc::seq::mapcat(
        rc::seq::range<size_t>(0, ShrinkPasses().size()), [parent, chip](size_t pass) {
          return rc::seq::fromContainer(SimplerCases(parent, ShrinkPasses()[pass], *chip));
        });
  });
}

rc::Gen<Case> CaseGen(const Generator& generator) {
  return [generator = &generator](rc::Random random, int /*size*/) {
    return ShrinkTree(generator->Generate(random.next() % kSeedLimit, 0).value(),
                      generator->settings().chip);
  };
}

std::ostream& operator<<(std::ostream& out, const Case& c) {
  return out << ToString(c) << ToJsonLine(ToJson(c));
}

}  // namespace tilefuzz
