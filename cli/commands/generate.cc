// tilefuzz generate
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "ops/spec/write_case.h"
#include "sweeps/run_plan.h"
#include "sweeps/suite/started_suite.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Generate(const Options& options) {
  // A time limit does not say how many cases a suite would reach.
  constexpr int64_t kDefaultCases = 100;
  ASSIGN_OR_RETURN(RunSettings run, RunSettingsFromFlags(options));
  auto& [sweep, shard] = run;
  ASSIGN_OR_RETURN(RunPlan plan, PlanRun(std::move(sweep), shard));
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    const SuiteState& state = plan.state.suites[i];
    const Suite& settings = state.settings;
    // The generated cases depend on what the target supports.
    ASSIGN_OR_RETURN(std::unique_ptr<TargetPool> pool, tilefuzz::StartTarget(settings.target, 1));
    ASSIGN_OR_RETURN(
        const StartedSuite suite,
        StartedSuite::Start(settings, std::move(plan.inputs[i]), state.seed, std::move(pool)));
    const int64_t end = settings.budget.cases.value_or(kDefaultCases);
    for (int64_t index = shard.k - 1; index < end && std::cout; index += shard.n) {
      ASSIGN_OR_RETURN(const Case c, suite.cases->At(index));
      std::cout << ToJsonLine(ToJson(c)) << '\n';
    }
  }
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
