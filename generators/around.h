// Draws cases near the calls of a real network: first the calls themselves, and then the same with
// other dtypes, layouts, placements and sizes. docs/your-model.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "generators/generator.h"

namespace tilefuzz {

// Replaces kDefaultMaxElements, which few real calls stay under.
inline constexpr int64_t kDefaultMaxElementsAround = int64_t{1} << 22;

class Around {
 public:
  // Fails if no case near `settings.around` is of its ops and meets its `where`.
  static absl::StatusOr<Around> Make(GeneratorSettings settings);

  // A pure function of the settings, the seed and the index. The case's `source` names the call
  // that it came from, and all that was changed.
  absl::StatusOr<Case> Generate(uint64_t seed, int64_t index) const;

 private:
  struct Plan;

  explicit Around(GeneratorSettings settings) : settings_(std::move(settings)) {}

  Plan DrawPlan(Draw& draw, int64_t turn) const;
  std::optional<Case> DrawCase(Draw& draw, const Plan& plan) const;
  absl::StatusOr<Case> DrawNeighbour(uint64_t seed, int64_t index) const;

  GeneratorSettings settings_;
  // Positions in `settings_.around`.
  std::vector<size_t> unchanged_;  // Of the calls that meet `where` as they are.
  std::vector<size_t> valid_;      // Of those that have neighbours.
};

}  // namespace tilefuzz
