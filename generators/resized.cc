#include "generators/resized.h"

#include <algorithm>

#include "generators/edits/case_checks.h"

namespace tilefuzz {
namespace {

// Above the attempt numbers that the generator uses.
constexpr uint64_t kFirstResizedAttempt = uint64_t{1} << 32;
constexpr int kAttemptsForResized = 8;
// Larger cases cost a simulator more than their kernels did.
constexpr int64_t kFreeEffort = 4096;
constexpr int64_t kMostGrowth = 2;

}  // namespace

std::optional<Case> ResizedCase(const GeneratorSettings& settings, const Case& drawn, uint64_t seed,
                                int64_t index, int number) {
  if (!Validity(drawn, settings.chip).ok() || HasEmptyTensor(drawn)) return std::nullopt;
  const int64_t most_effort = std::max(kFreeEffort, kMostGrowth * EffortOf(drawn));
  const bool is_supported = InDomain(settings.domain, drawn);
  const auto too_large = [&](const Input& x) {
    return x.spec.shape.elements() > settings.max_elements;
  };
  for (int attempt = 0; attempt < kAttemptsForResized; ++attempt) {
    Draw draw(seed, index, kFirstResizedAttempt * number + attempt);
    Case c = DrawResizedCall(draw, drawn, ResizingOf(number), settings.special_values);
    if (!Validity(c, settings.chip).ok() || HasEmptyTensor(c) || EffortOf(c) > most_effort ||
        std::ranges::any_of(c.tensors, too_large) || HaveSameCalls(c, drawn) ||
        (is_supported && !InDomain(settings.domain, c)) ||
        (settings.where && !HoldsAtEnd(*settings.where, c))) {
      continue;
    }
    c.name = Cat(drawn.name, "-resized-", number);
    return c;
  }
  return std::nullopt;
}

}  // namespace tilefuzz
