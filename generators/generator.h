// Draws the cases of a run. Case i is a pure function of the settings, the seed and i, so runs
// split and parallelise with no coordination.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/case/case.h"
#include "features/conditions.h"
#include "features/domain.h"
#include "generators/case_builder.h"
#include "generators/case_mix.h"

namespace tilefuzz {

inline constexpr int64_t kDefaultMaxElements = int64_t{1} << 16;

struct GeneratorSettings {
  std::vector<std::string> ops;                // If empty, all but the shipped ones.
  std::optional<Expression> where;             // About the last step.
  int64_t max_elements = kDefaultMaxElements;  // Of a tensor with values.
  bool shapes_only = false;
  Chip chip = DefaultChip();
  std::string chip_reference = std::string(kDefaultChip);  // Its name or its file, for the cases.
  std::vector<Case> around;  // If there are any, the cases are these and others near them.

  // What the target can make use of.
  Domain domain;
  bool special_values = true;
  bool coarse_sums = false;  // It accumulates in so few bits that most data hides a lost term.
  bool invalid_placements = true;
  bool huge_shapes = true;
  bool stale_memory = false;
  CallExtras extras;

  std::optional<CaseMix> mix;  // If absent, one is chosen to suit `where`.
  int attempts = 100'000;      // For one case, before `where` counts as impossible.
};

// "seed-1-case-14".
std::string CaseName(uint64_t seed, int64_t index);

// Whether the target supports every step.
bool InDomain(const Domain& domain, const Case& c);

class Around;

class Generator {
 public:
  // Fails if an op is unknown, or names the clause of `where` that no case meets.
  static absl::StatusOr<Generator> Make(GeneratorSettings settings);

  // Fails only if `where` is so rare that no attempt meets it. Adds its attempts to `*attempts`.
  absl::StatusOr<Case> Generate(uint64_t seed, int64_t index, int64_t* attempts = nullptr) const;

  const GeneratorSettings& settings() const { return settings_; }
  // Whether there are so many ops that most cases go to them in turn.
  bool takes_turns() const { return !turns_.empty(); }

 private:
  struct Plan;
  struct Turn {
    const OpSpec* op = nullptr;  // Null if it is left to chance.
    bool is_first = false;       // The op's first case is one supported call.
  };

  explicit Generator(GeneratorSettings settings) : settings_(std::move(settings)) {}

  absl::Status ChooseMix();
  std::vector<Pin> DrawPins(Draw& draw, bool always_picks_branch) const;
  std::optional<Case> Attempt(uint64_t seed, int64_t index, int most, int64_t* attempts) const;
  const OpSpec& DrawOp(Draw& draw) const;
  Turn TurnOf(uint64_t seed, int64_t index) const;
  Plan DrawPlan(Draw& draw, Turn turn) const;
  std::optional<Case> DrawCase(Draw& draw, const Plan& plan) const;
  absl::Status ExplainRarity() const;

  GeneratorSettings settings_;
  std::vector<std::vector<const OpSpec*>> families_;  // Each op is listed `weight` times.
  std::vector<const OpSpec*> turns_;                  // Empty unless the ops take turns.
  CaseMix mix_;
  std::vector<Pin> pins_;
  // For each either-or clause of `where`, the pins of each of its branches.
  std::vector<std::vector<std::vector<Pin>>> branch_pins_;
  std::shared_ptr<const Around> around_;
};

}  // namespace tilefuzz
