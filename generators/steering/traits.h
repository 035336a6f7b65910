// The feature values that coverage counts, such as `dtype == bfloat8_b` and `w > 32 && w % 32 !=
// 0`. Each is named by its condition, so whatever a run never reached can be pasted into --where.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "features/step_view.h"

namespace tilefuzz {

// A position in TraitNames(). Positions change between releases, so files hold the names.
using Trait = uint16_t;
using Traits = std::vector<Trait>;

const std::vector<std::string>& TraitNames();
std::optional<Trait> FindTrait(std::string_view name);
std::optional<Trait> TraitOfOp(std::string_view op);

// One way to tell calls apart. A call has at most one of its traits.
struct Aspect {
  std::string name;
  Traits traits;
  std::vector<std::string> labels;  // For each trait, a word or two that heads a column.
};

// Rank, alignment, layout, dtype, strategy and orientation. Their traits come first.
const std::vector<Aspect>& MatrixAspects();
inline constexpr size_t kMatrixTraits = 28;

// The op's comes first. The step may be invalid.
Traits TraitsOf(const StepView& step);

}  // namespace tilefuzz
