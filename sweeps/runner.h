// A fuzz run: the search for failures, and then the confirming and shrinking of what it found.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "generators/generator.h"
#include "sweeps/run_state.h"
#include "sweeps/target_pool.h"

namespace tilefuzz {

// Narrows the settings to what the target has and can use. Fails if it lacks an op that they name.
absl::StatusOr<Generator> GeneratorFor(GeneratorSettings settings, const TargetPool& pool);

struct SearchLimits {
  std::optional<int64_t> cases;
  std::optional<std::chrono::milliseconds> time;
};

// All but `interrupted` are called by one thread at a time.
struct RunListener {
  std::function<bool()> interrupted = [] { return false; };
  std::function<void(const RunState&)> on_progress = [](const RunState&) {};
  // When it is first seen, and again when it has been shrunk. An error ends the run.
  std::function<absl::Status(const RunState&, Finding&)> on_finding =
      [](const RunState&, Finding&) { return absl::OkStatus(); };
};

class Runner {
 public:
  Runner(const Generator& generator, TargetPool& pool, PropertySet properties,
         RunListener listener = {});

  // Goes on from `state.cases`. Gives Unavailable if the target is lost, with all results in
  // `state`.
  absl::Status Search(const SearchLimits& limits, RunState& state);

  // Confirms each finding in a fresh worker, if the target has workers, and shrinks it.
  absl::Status Refine(RunState& state, bool shrink);

 private:
  absl::StatusOr<CaseResult> RunCase(uint64_t seed, int64_t index, Target& target, int slot);
  Finding Refined(Finding finding, uint64_t seed, Target& target, bool shrink) const;

  const Generator& generator_;
  TargetPool& pool_;
  CheckOptions options_;
  RunListener listener_;
  std::vector<std::vector<int64_t>> recent_;  // For each worker, the cases that it ran last.
};

}  // namespace tilefuzz
