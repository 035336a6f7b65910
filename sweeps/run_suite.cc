#include "sweeps/run_suite.h"

#include "sweeps/known_findings.h"
#include "sweeps/search.h"

namespace tilefuzz {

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
  ShareBudget(sweep, saved_cases);
  for (size_t i = 0; i < sweep.suites.size(); ++i) {
    plan.state.suites.push_back(
        {.settings = sweep.suites[i], .hashes = plan.inputs[i].hashes, .next_index = shard.k - 1});
  }
  return plan;
}

absl::Status RunSuite(const LiveSuite& suite, int shard_count, SuiteState& state,
                      const RunListener& listener, const std::function<void()>& on_searched) {
  const TargetInfo& target = suite.pool->info();
  if (!state.target.empty() && state.target_version != target.version) {
    return Invalid("the run began on ", state.target, " ", state.target_version,
                   ", and cannot go on with ", target.version);
  }
  const std::string chip = suite.cases->DeviceChip();
  if (!state.target.empty() && state.device_chip != chip) {
    return Invalid("the run began on another chip, and cannot go on with ",
                   suite.cases->drawing().chip_reference);
  }
  state.device_chip = chip;
  state.target = target.name;
  state.target_version = target.version;
  state.ops = suite.cases->drawing().ops;

  RETURN_IF_ERROR(Search(suite, shard_count, state, listener));
  if (listener.interrupted()) return absl::OkStatus();
  on_searched();
  RETURN_IF_ERROR(Triage(state.symptoms, suite, listener));
  RETURN_IF_ERROR(ExplainCauses(state.symptoms, suite, state.tally.cases, listener));
  std::vector<FixedIssue> fixed = FindFixedIssues(suite, state.symptoms, listener);
  if (listener.interrupted()) return absl::OkStatus();
  state.fixed = std::move(fixed);
  CoverSymptoms(suite, state.symptoms);
  state.finished = true;
  return absl::OkStatus();
}

}  // namespace tilefuzz
