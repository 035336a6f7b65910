#include "triage/shrink/nearest_pass.h"

#include <set>

#include "core/tensor/tile.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/one_change.h"

namespace tilefuzz {

std::optional<PassingCall> NearestPassingCall(const Case& failing, const TriageContext& context,
                                              int budget) {
  std::vector<Edit> by_one;
  std::vector<Edit> to_tiles;
  for (const NumberField& number : NumberFieldsOf(failing)) {
    by_one.push_back(SetNumber(number, number.value + 1));
    if (number.value > number.least) by_one.push_back(SetNumber(number, number.value - 1));
    to_tiles.push_back(SetNumber(number, RoundUp(number.value + 1, kTileSide)));
  }
  std::set<std::string> tried = {ToString(failing)};
  for (const Edit& edit : OtherFormats(failing) + by_one + OtherCalls(failing) + to_tiles) {
    if (std::ssize(tried) > budget || context.stop()) break;
    Case c = Apply(failing, edit, {.calls = Calls::kRepair});
    // An empty result is right whatever the op does.
    if (!Validity(c, *context.options.chip).ok() || HasEmptyTensor(c) ||
        !tried.insert(ToString(c)).second)
      continue;
    if (Check(c, context.target, context.options).outcome == Outcome::kPass)
      return PassingCall{std::move(c), Describe(failing, edit)};
  }
  return std::nullopt;
}

}  // namespace tilefuzz
