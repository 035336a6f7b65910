// Whether a failure seen in a worker that had run other cases is caused by its own case alone.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "triage/shrink/shrink.h"

namespace tilefuzz {

enum class Reproduces : uint8_t {
  kAlways,
  kAfterEarlierCases,  // As when a heap overflow kills a later, correct call.
  kFlaky,
  kNotTried,
};

constexpr std::array<std::string_view, 4> EnumNames(Reproduces) {
  return {"always", "after_earlier_cases", "flaky", "not_tried"};
}

struct Confirmation {
  Reproduces reproduces = Reproduces::kFlaky;
  std::vector<Case> earlier;  // For kAfterEarlierCases: the fewest that were found to be enough.
};

// Runs the case in fresh workers: alone, and if that is not enough after `earlier`, the cases that
// its worker had run before it. Gives kNotTried if the target is lost.
Confirmation Confirm(const Failure& failure, std::vector<Case> earlier,
                     const TriageContext& context);

}  // namespace tilefuzz
