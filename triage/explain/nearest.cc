#include "triage/explain/nearest.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/edits/edit.h"

namespace tilefuzz {
namespace {

constexpr int64_t kLongestScan = 2 * kTileSide;
// So that an approximate rule cannot spend the budget on one knob.
constexpr size_t kValuesPerKnob = 3;

class Search {
 public:
  Search(const Expression& rule, Trials& trials) : rule_(rule), trials_(trials) {}

  std::optional<Variant> FirstPass(const std::vector<Variant>& variants, bool outside_rule) {
    for (const Variant& variant : variants) {
      if (IsWorthRunning(variant.c) && IsOutside(variant.c) == outside_rule &&
          trials_.Run(variant.c).showing == Showing::kNoBug) {
        return variant;
      }
    }
    return std::nullopt;
  }

  // Each knob at its nearest values outside the rule, the least relative change first.
  std::vector<Variant> OtherSizes(const Case& c) const {
    std::multimap<double, Variant> by_change;
    for (const Knob& knob : KnobsOf(c)) {
      for (const int64_t value : ValuesOutside(c, knob)) {
        // A larger size can be padded up to, while a smaller one needs the work split.
        const double change = static_cast<double>(std::abs(value - knob.value)) /
                              static_cast<double>(knob.value + kTileSide) *
                              (value < knob.value ? 1.01 : 1);
        by_change.emplace(change, Variant{Turned(c, knob, value),
                                          Cat(knob.name, " ", value, " in place of ", knob.value)});
      }
    }
    std::vector<Variant> variants;
    for (auto& [change, variant] : by_change) variants.push_back(std::move(variant));
    return variants;
  }

 private:
  bool IsOutside(const Case& c) const { return !HoldsAtEnd(rule_, c); }

  // An empty result is right whatever the op does, and is no way round a bug.
  bool IsWorthRunning(const Case& c) const {
    return Validity(c, trials_.chip()).ok() && CheckLimits(c, false).ok() && !HasEmptyTensor(c);
  }

  std::vector<int64_t> ValuesOutside(const Case& c, const Knob& knob) const {
    const auto escapes = [&](int64_t value) {
      if (value < knob.least) return false;
      const Case turned = Turned(c, knob, value);
      return IsOutside(turned) && IsWorthRunning(turned);
    };
    std::vector<int64_t> values;
    for (int64_t step = 1; step <= kLongestScan && values.size() < kValuesPerKnob; ++step) {
      for (const int64_t value : {knob.value + step, knob.value - step}) {
        if (escapes(value)) values.push_back(value);
      }
    }
    for (int64_t outside : {knob.least, 4 * knob.value + 8 * kLongestScan}) {
      if (!values.empty() || !escapes(outside)) continue;
      for (int64_t inside = knob.value; std::abs(outside - inside) > 1;) {
        const int64_t middle = (outside + inside) / 2;
        (escapes(middle) ? outside : inside) = middle;
      }
      // If the threshold is not exact, a value further from it may still pass.
      values = {outside, std::max(knob.least, outside < knob.value ? outside / 2 : outside * 2)};
    }
    return values;
  }

  const Expression& rule_;
  Trials& trials_;
};

// Every tensor interleaved in DRAM and, unless the op needs it otherwise, in the given layout.
Variant Plainest(const Case& c, Layout layout) {
  Case plain = c;
  ForEachMemory(plain, [](MemoryConfig& memory) { memory = {}; });
  for (Input& tensor : plain.tensors) {
    tensor.spec.layout = layout;
    tensor.padding = 0;
    if (layout == Layout::kRowMajor) tensor.spec.dtype = RowMajorDType(tensor.spec.dtype);
  }
  return {std::move(plain), Cat("every tensor ", layout, ", interleaved in DRAM")};
}

// For a rule of several branches, of which one change leaves only one.
std::vector<Variant> WholeTiles(const Case& c) {
  Variant whole = {c, "h and w rounded up to multiples of 32"};
  for (const Knob& knob : KnobsOf(c)) {
    if (knob.is_tiled_dim && knob.value > 1) knob.set(whole.c, RoundUp(knob.value, kTileSide));
  }
  Repair(whole.c, c, Shards::kRefit);
  return {whole};
}

}  // namespace

std::optional<Variant> NearestPass(const Case& failure, const Expression& rule, Trials& trials) {
  Search search(rule, trials);
  std::vector<Variant> formats = OtherFormats(failure);
  // Another dtype rounds otherwise, so it comes after all that leaves the values as they are.
  const auto dtypes = std::ranges::stable_partition(formats, [&](const Variant& variant) {
    return std::ranges::equal(
        variant.c.tensors, failure.tensors, {}, [](const Input& x) { return x.spec.dtype; },
        [](const Input& x) { return x.spec.dtype; });
  });
  const std::vector<Variant> same_values(formats.begin(), dtypes.begin());
  formats.insert(dtypes.begin(),
                 {Plainest(failure, Layout::kTile), Plainest(failure, Layout::kRowMajor)});

  if (auto found = search.FirstPass(formats, true)) return found;
  const std::vector<Variant> sizes = search.OtherSizes(failure);
  const std::vector<Variant> calls = OtherCalls(failure);
  for (const std::vector<Variant>& variants : {sizes, calls, WholeTiles(failure)}) {
    if (auto found = search.FirstPass(variants, true)) return found;
  }
  // The rule may be wrong.
  for (const std::vector<Variant>& variants : {same_values, WholeTiles(failure), calls}) {
    if (auto found = search.FirstPass(variants, false)) return found;
  }
  return std::nullopt;
}

}  // namespace tilefuzz
