#include "sweeps/run_plan.h"

#include <algorithm>

#include "core/hash.h"
#include "generators/around.h"

namespace tilefuzz {
namespace {

// Derived from the suite's name, so that adding a suite does not change the cases of the others.
uint64_t SeedOf(const Suite& suite, uint64_t seed_of_run) {
  return suite.name.empty() ? seed_of_run : StableHash(Cat(seed_of_run, " ", suite.name)) >> 32;
}

// Enough to fill the table of calls, and a quarter more for random changes.
std::optional<int64_t> DefaultCasesAround(GeneratorSettings drawing) {
  drawing.ops.clear();  // They are still patterns.
  drawing.huge_shapes = true;
  const absl::StatusOr<Around> around = Around::Make(std::move(drawing));
  if (!around.ok()) return std::nullopt;  // The suite reports it when it starts.
  constexpr int64_t kLeastRandomCases = 200;
  return around->planned_cases() + std::max(around->planned_cases() / 4, kLeastRandomCases);
}

}  // namespace

absl::StatusOr<RunPlan> PlanRun(Sweep sweep, Shard shard) {
  RunPlan plan = {{.seed = sweep.seed, .shard_count = shard.n, .shards = {shard.k}}};
  std::vector<int64_t> saved_cases;
  for (Suite& suite : sweep.suites) {
    absl::StatusOr<SuiteInputs> inputs = LoadInputs(suite);
    if (!inputs.ok()) {
      return sweep.suites.size() > 1 ? Within(suite.name, inputs.status()) : inputs.status();
    }
    if (!suite.around.empty() && !suite.budget.given() && !sweep.budget.given())
      suite.budget.cases = DefaultCasesAround(inputs->drawing);
    saved_cases.push_back(std::ssize(inputs->saved));
    plan.inputs.push_back(*std::move(inputs));
  }
  plan.time_limit = TimeLimitOf(sweep);
  ShareBudget(sweep, saved_cases);
  for (size_t i = 0; i < sweep.suites.size(); ++i) {
    plan.state.suites.push_back({.settings = sweep.suites[i],
                                 .hashes = plan.inputs[i].hashes,
                                 .seed = SeedOf(sweep.suites[i], sweep.seed),
                                 .next_index = shard.k - 1});
  }
  return plan;
}

}  // namespace tilefuzz
