// Turns flags into the settings of a run, a generator or a target.
#pragma once

#include <memory>

#include "cli/options.h"
#include "sweeps/suite/suite_cases.h"

namespace tilefuzz::cli {

// Fills in `options.project`, if there is such a file.
absl::Status ReadProjectFile(Options& options);

// Overrides each setting for which a flag was given, except the budget.
void ApplyFlags(Suite& suite, const Options& options);
Suite SuiteFromFlags(const Options& options);

struct RunSettings {
  Sweep sweep;  // The sweep file, if one was given, with the flags applied.
  Shard shard;
};
// Those of --op-file and of a Python target's file, for a command that starts no target.
absl::Status LoadAllOps(const Options& options);

absl::StatusOr<RunSettings> RunSettingsFromFlags(const Options& options);

// For the commands that take no sweep.
absl::StatusOr<GeneratorSettings> GeneratorSettingsFromFlags(const Options& options);
absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const Options& options, int jobs);

}  // namespace tilefuzz::cli
