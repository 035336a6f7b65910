// Random choices for generators, which are straight-line code over a Draw.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "core/tensor/shape.h"
#include "expressions/variable.h"

namespace rc {
class Random;
}

namespace tilefuzz {

class Draw {
 public:
  Draw(uint64_t seed, uint64_t index, uint64_t attempt, std::span<const Pin> pins = {});
  ~Draw();

  // Both ends are included. If `high` is below `low`, the result is `low`.
  int64_t Between(int64_t low, int64_t high);
  // Each doubling is as likely as the next, so that small values are common and large ones occur.
  int64_t LogBetween(int64_t low, int64_t high);
  bool Percent(int chance) { return Between(0, 99) < chance; }

  template <typename T>
  T Among(std::initializer_list<T> options) {
    return options.begin()[Between(0, std::ssize(options) - 1)];
  }

  const auto& OneOf(const auto& options) { return options[Between(0, std::ssize(options) - 1)]; }

  template <typename T>
  T Weighted(std::initializer_list<std::pair<int, T>> options) {
    int total = 0;
    for (const auto& option : options) total += option.first;
    int64_t ticket = Between(0, total - 1);
    const auto* option = options.begin();
    while ((ticket -= option->first) >= 0) ++option;
    return option->second;
  }

  // The numbers below `count`, in any order.
  Dims Permutation(int count);

  // Calls `choose` until the pins on `feature` accept its number, bool, enum or name. Gives up
  // after some tries, which leaves the caller's filter to drop the case.
  template <typename Choose>
  auto Feature(std::string_view feature, Choose choose) {
    auto value = choose();
    for (int i = 0; i < kTriesForPin && !Accepts(feature, *ValueOf(value)); ++i) value = choose();
    return value;
  }

  // A size from 1 to `limit`, aimed at the edges: 1, and around multiples of 16 and 32. A pin on
  // `feature` overrides the limit.
  int64_t Size(std::string_view feature, int64_t limit);

  bool Pinned(std::string_view feature) const;

 private:
  static constexpr int kTriesForPin = 200;

  bool Accepts(std::string_view feature, const FeatureValue& value) const;
  int64_t EdgeSize(int64_t limit);

  std::unique_ptr<rc::Random> random_;
  std::span<const Pin> pins_;
};

}  // namespace tilefuzz
