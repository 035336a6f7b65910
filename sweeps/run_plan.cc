#include "sweeps/run_plan.h"

#include "core/hash.h"

namespace tilefuzz {
namespace {

// Derived from the suite's name, so that adding a suite does not change the cases of the others.
uint64_t SeedOf(const Suite& suite, uint64_t seed_of_run) {
  return suite.name.empty() ? seed_of_run : StableHash(Cat(seed_of_run, " ", suite.name)) >> 32;
}

}  // namespace

absl::StatusOr<RunPlan> PlanRun(Sweep sweep, Shard shard) {
  RunPlan plan = {{.seed = sweep.seed, .shard_count = shard.n, .shards = {shard.k}}};
  std::vector<int64_t> saved_cases;
  for (const Suite& suite : sweep.suites) {
    absl::StatusOr<SuiteInputs> inputs = LoadInputs(suite);
    if (!inputs.ok()) {
      return sweep.suites.size() > 1 ? Within(suite.name, inputs.status()) : inputs.status();
    }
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
