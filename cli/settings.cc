#include "cli/settings.h"

#include <algorithm>

#include "sweeps/settings/project_file.h"

namespace tilefuzz::cli {

void ApplyFlags(Suite& suite, const Options& options) {
  const auto take = [](auto& setting, const auto& flag) {
    if (!flag.empty()) setting = flag;
  };
  take(suite.ops, options.ops);
  take(suite.where, options.where);
  if (suite.corpus.empty()) take(suite.around, options.around);
  if (suite.corpus.empty()) take(suite.vary, options.vary);
  if (options.max_elements) suite.max_elements = options.max_elements;
  suite.shapes_only |= options.shapes_only;
  suite.steering &= !options.no_steering;
  take(suite.chip, options.chip);

  TargetChoice& target = suite.target;
  take(target.name, options.target);
  if (!options.target.empty() && target.name != kModelTarget) target.faults.clear();
  take(target.faults, options.faults);
  take(target.op_files, options.op_files);
  take(target.python, options.python);
  take(target.ttnn, options.ttnn);
  take(target.ttsim, options.ttsim);
  if (options.timeout) target.timeout = options.timeout;
  take(target.reset_command, options.reset_command);

  take(suite.properties, options.properties);
  take(suite.known, options.known);
  std::erase(suite.known, kNoIssues);
  suite.shrink &= !options.no_shrink;
  suite.explain &= !options.no_explain;
}

Suite SuiteFromFlags(const Options& options) {
  Suite suite = options.project;
  ApplyFlags(suite, options);
  return suite;
}

absl::Status ReadProjectFile(Options& options) {
  std::error_code error;
  const std::optional<std::filesystem::path> path =
      FindProjectFile(std::filesystem::current_path(error));
  if (!path) return absl::OkStatus();
  ASSIGN_OR_RETURN(options.project, LoadProjectFile(*path));
  // Only the device model has faults.
  if (!options.faults.empty()) options.project.target.name = kModelTarget;
  return absl::OkStatus();
}

absl::Status LoadAllOps(const Options& options) {
  const TargetChoice target = SuiteFromFlags(options).target;
  RETURN_IF_ERROR(CheckTargetChoice(target));
  RETURN_IF_ERROR(LoadOpFiles(target).status());
  if (!IsPythonFile(target.name)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool has_ops, LoadOpsOfTarget(target));
  return has_ops ? absl::OkStatus() : tilefuzz::StartTarget(target, 1).status();
}

absl::StatusOr<RunSettings> RunSettingsFromFlags(const Options& options) {
  Sweep sweep = {.suites = {options.project}};
  if (!options.paths.empty()) {
    ASSIGN_OR_RETURN(sweep, WithOpsOfTarget(SuiteFromFlags(options).target, [&] {
                       return LoadSweep(options.paths[0], options.project);
                     }));
  }
  if (options.seed) {
    sweep.seed = *options.seed;
    sweep.seed_source = options.seed_source;
  }
  const Budget budget = {options.cases, options.time};
  if (budget.given()) sweep.budget = budget;
  for (Suite& suite : sweep.suites) {
    ApplyFlags(suite, options);
    if (budget.given()) suite.budget = {};
  }
  // In a sweep of several targets, --inject applies only to the device model.
  const auto on_model = [](const Suite& suite) { return suite.target.name == kModelTarget; };
  if (!options.faults.empty() && std::ranges::any_of(sweep.suites, on_model)) {
    for (Suite& suite : sweep.suites) {
      if (!on_model(suite)) suite.target.faults.clear();
    }
  }
  const absl::StatusOr<Shard> shard = options.shard.empty() ? Shard() : ParseShard(options.shard);
  RETURN_IF_ERROR(Within("--shard", shard.status()));
  if (sweep.seed_source == SeedSource::kRandom && shard->n > 1) {
    return Invalid("--shard: all run shards need the same seed; give --seed N");
  }
  return RunSettings{std::move(sweep), *shard};
}

absl::StatusOr<GeneratorSettings> GeneratorSettingsFromFlags(const Options& options) {
  ASSIGN_OR_RETURN(SuiteInputs inputs, LoadInputs(SuiteFromFlags(options)));
  return std::move(inputs.drawing);
}

absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const Options& options, int jobs) {
  return tilefuzz::StartTarget(SuiteFromFlags(options).target, jobs);
}

}  // namespace tilefuzz::cli
