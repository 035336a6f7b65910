#include "triage/explain/nearest.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/one_change.h"

namespace tilefuzz {
namespace {

constexpr int64_t kLongestScan = 2 * kTileSide;
// So that a wrong rule cannot spend the budget on one number.
constexpr size_t kValuesPerNumber = 3;

class NearestSearch {
 public:
  NearestSearch(const Case& failure, const Expression& rule, Trials& trials)
      : failure_(failure), rule_(rule), trials_(trials) {}

  std::optional<Edit> FirstPass(const std::vector<Edit>& edits, bool outside_rule) {
    for (const Edit& edit : edits) {
      const Case c = Apply(failure_, edit);
      if (IsWorthRunning(c) && IsOutside(c) == outside_rule &&
          trials_.Run(c).outcome == TrialOutcome::kNoBug)
        return edit;
    }
    return std::nullopt;
  }

  // Each number at its nearest values outside the rule, the least relative change first.
  std::vector<Edit> OtherSizes() const {
    std::multimap<double, Edit> by_change;
    for (const NumberField& number : NumberFieldsOf(failure_)) {
      for (const int64_t value : ValuesOutside(number)) {
        // A larger size can be padded up to, while a smaller one needs the work split.
        const double change = static_cast<double>(std::abs(value - number.value)) /
                              static_cast<double>(number.value + kTileSide) *
                              (value < number.value ? 1.01 : 1);
        by_change.emplace(change, SetNumber(number, value));
      }
    }
    std::vector<Edit> edits;
    for (auto& [change, edit] : by_change) edits.push_back(std::move(edit));
    return edits;
  }

 private:
  bool IsOutside(const Case& c) const { return !HoldsAtEnd(rule_, c); }

  // An empty result is right whatever the op does, and is no way round a bug.
  bool IsWorthRunning(const Case& c) const {
    return Validity(c, trials_.chip()).ok() && CheckLimits(c, false).ok() && !HasEmptyTensor(c);
  }

  std::vector<int64_t> ValuesOutside(const NumberField& number) const {
    const auto escapes = [&](int64_t value) {
      if (value < number.least) return false;
      const Case c = Apply(failure_, SetNumber(number, value));
      return IsOutside(c) && IsWorthRunning(c);
    };
    std::vector<int64_t> values;
    for (int64_t step = 1; step <= kLongestScan && values.size() < kValuesPerNumber; ++step) {
      for (const int64_t value : {number.value + step, number.value - step}) {
        if (escapes(value)) values.push_back(value);
      }
    }
    for (int64_t outside : {number.least, 4 * number.value + 8 * kLongestScan}) {
      if (!values.empty() || !escapes(outside)) continue;
      for (int64_t inside = number.value; std::abs(outside - inside) > 1;) {
        const int64_t middle = (outside + inside) / 2;
        (escapes(middle) ? outside : inside) = middle;
      }
      // If the threshold is not exact, a value further from it may still pass.
      values = {outside,
                std::max(number.least, outside < number.value ? outside / 2 : outside * 2)};
    }
    return values;
  }

  const Case& failure_;
  const Expression& rule_;
  Trials& trials_;
};

// For a rule of several branches, since a single change leaves only one of them.
Edit RoundUpToTiles(const Case& c) {
  Edit edit;
  for (const NumberField& number : NumberFieldsOf(c)) {
    if (number.is_h_or_w && number.value > 1 && number.value % kTileSide != 0)
      edit = edit + SetNumber(number, RoundUp(number.value, kTileSide));
  }
  return edit;
}

}  // namespace

std::optional<Edit> NearestPass(const Case& failure, const Expression& rule, Trials& trials) {
  NearestSearch search(failure, rule, trials);
  std::vector<Edit> same_values = OtherFormats(failure);
  // Another dtype rounds differently, so it comes after all edits that keep the values.
  const auto dtypes = std::ranges::stable_partition(same_values, [&](const Edit& edit) {
    const auto dtype = [](const Input& x) { return x.spec.dtype; };
    return std::ranges::equal(Apply(failure, edit).tensors, failure.tensors, {}, dtype, dtype);
  });
  const std::vector<Edit> other_dtypes(dtypes.begin(), dtypes.end());
  same_values.erase(dtypes.begin(), dtypes.end());
  const Edit in_dram = AllInDram(failure) + SetAll(failure, Part::kPadding, 0.0);
  const std::vector<Edit> all_at_once = {
      SetAll(failure, Part::kLayout, Layout::kTile) + in_dram,
      SetAll(failure, Part::kLayout, Layout::kRowMajor) + in_dram};
  if (auto found = search.FirstPass(same_values + all_at_once + other_dtypes, true)) return found;

  const std::vector<Edit> calls = OtherCalls(failure);
  const std::vector<Edit> whole_tiles = {RoundUpToTiles(failure)};
  if (auto found = search.FirstPass(search.OtherSizes() + calls + whole_tiles, true)) return found;
  return search.FirstPass(same_values + whole_tiles + calls, false);  // The rule may be wrong.
}

}  // namespace tilefuzz
