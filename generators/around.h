// Draws cases near the calls of a real network: first the calls themselves, then each with one
// size, placement or dtype changed, and then with random changes. docs/your-model.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "generators/edits/bring_up.h"
#include "generators/generator.h"
#include "ops/spec/call_note.h"

namespace tilefuzz {

// Replaces kDefaultMaxElements, which few real calls stay under.
inline constexpr int64_t kDefaultMaxElementsAround = int64_t{1} << 22;

class Around {
 public:
  // Fails if no case near `settings.around` is of its ops and meets its `where`.
  static absl::StatusOr<Around> Make(GeneratorSettings settings);

  // How many cases come before the random ones.
  int64_t planned_cases() const { return std::ssize(planned_); }

  // A pure function of the settings, the seed and the index. The case's `source` names the call
  // that it came from, and all that was changed.
  absl::StatusOr<Case> Generate(uint64_t seed, int64_t index) const;

 private:
  struct Call {
    Case c;
    std::vector<VariedCall> at_named_sizes;
  };
  struct Plan;

  explicit Around(GeneratorSettings settings) : settings_(std::move(settings)) {}

  // Finds the calls, and plans each as it is.
  void AddCalls();
  void PlanSingleChanges();
  // Gives the case its `source` and its note. False if it is not wanted.
  bool Finish(Case& c, const Case& call, const CallNote& note) const;

  Plan DrawPlan(Draw& draw, int64_t turn) const;
  std::optional<Case> DrawCase(Draw& draw, const Plan& plan) const;
  absl::StatusOr<Case> DrawNeighbour(uint64_t seed, int64_t index) const;

  GeneratorSettings settings_;
  std::vector<Call> calls_;       // The valid ones.
  bool has_named_sizes_ = false;  // Then no other size varies.
  std::vector<Case> planned_;
};

}  // namespace tilefuzz
