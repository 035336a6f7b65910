#include "properties/testing/shrink_tree.h"

#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Transform.h>

#include <nlohmann/json.hpp>

#include "generators/shrink/simpler.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

// A case, and the pass that made it. That pass goes on, since those before it have just failed.
using Node = std::pair<Case, size_t>;

struct Children {
  rc::Maybe<Node> operator()() {
    std::optional<Case> next = simpler.Next();
    if (!next) return rc::Nothing;
    return Node(*std::move(next), simpler.pass());
  }

  SimplerCases simpler;
};

}  // namespace

rc::Shrinkable<Case> ShrinkTree(Case c, const Chip& chip) {
  const auto children = [chip = &chip](const Node& node) {
    return rc::Seq<Node>(Children{{node.first, *chip, node.second}});
  };
  return rc::shrinkable::map(rc::shrinkable::shrinkRecur(Node(std::move(c), 0), children),
                             [](Node node) { return std::move(node.first); });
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
