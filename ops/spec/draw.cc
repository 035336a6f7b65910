#include "ops/spec/draw.h"

#include <rapidcheck/Random.h>

#include <algorithm>
#include <bit>

#include "core/case/limits.h"

namespace tilefuzz {

Draw::Draw(uint64_t seed, uint64_t index, uint64_t attempt, std::span<const Pin> pins)
    : random_(std::make_unique<rc::Random>(rc::Random::Key{seed, index, attempt, 0})),
      pins_(pins) {}

Draw::~Draw() = default;

int64_t Draw::Between(int64_t low, int64_t high) {
  if (high <= low) return low;
  return low + static_cast<int64_t>(random_->next() % static_cast<uint64_t>(high - low + 1));
}

int64_t Draw::LogBetween(int64_t low, int64_t high) {
  if (high <= low) return low;
  const auto bits = [](int64_t n) { return std::bit_width(static_cast<uint64_t>(n)); };
  const int64_t top = (int64_t{1} << Between(bits(low), bits(high))) - 1;
  return Between(std::max(low, (top + 1) / 2), std::min(high, top));
}

Dims Draw::Permutation(int count) {
  Dims order;
  for (int i = 0; i < count; ++i) order.Insert(static_cast<int>(Between(0, i)), i);
  return order;
}

int64_t Draw::EdgeSize(int64_t limit) {
  const int64_t kind = Between(0, 99);
  int64_t size = 1;
  if (kind >= 75) {
    size = LogBetween(1, limit);
  } else if (kind >= 60) {
    size = Between(1, std::min<int64_t>(limit, 130));
  } else if (kind >= 22) {
    const int64_t unit = Percent(75) ? 32 : 16;
    size = unit * LogBetween(1, limit / unit);
    size += Weighted<int64_t>({{5, 0}, {2, 1}, {2, -1}, {1, 2}});
  } else if (kind >= 8) {
    size = Between(2, 9);
  }
  return size <= limit ? size : Between(1, limit);
}

int64_t Draw::Size(std::string_view feature, int64_t limit) {
  const auto pin = std::ranges::find(pins_, feature, &Pin::feature);
  if (pin == pins_.end() || pin->hints.empty()) return EdgeSize(limit);
  return Feature(feature, [&] {
    const int64_t hint =
        std::clamp<int64_t>(pin->hints[Between(0, std::ssize(pin->hints) - 1)], 0, kMaxDim / 4);
    if (Percent(50)) return EdgeSize(std::max(limit, 2 * hint + 64));
    return Percent(50) ? hint : Between(1, 2 * hint + 64);
  });
}

bool Draw::Pinned(std::string_view feature) const {
  return std::ranges::find(pins_, feature, &Pin::feature) != pins_.end();
}

bool Draw::Accepts(std::string_view feature, const FeatureValue& value) const {
  return std::ranges::all_of(
      pins_, [&](const Pin& pin) { return pin.feature != feature || pin.accepts(value); });
}

}  // namespace tilefuzz
