// What the commands share: from flags to a target, a generator and an exit status.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/options.h"
#include "core/cut_off.h"
#include "sweeps/settings/sweep_file.h"
#include "sweeps/suite_cases.h"

namespace tilefuzz::cli {

// Prints the error, and gives the exit status that goes with it.
ExitStatus Complain(const absl::Status& error);

// The one that is reported where both apply.
ExitStatus MoreSerious(ExitStatus a, ExitStatus b);

// Prints each reason why a result cannot be green, and gives the status that follows from them.
ExitStatus ComplainOfDoubts(const std::vector<std::string>& doubts);

// Says to stop on Ctrl-C, or once that much time has passed. A call that is then under way is given
// up soon after.
std::function<bool()> StopAfter(std::optional<std::chrono::milliseconds> time);

// Replaces the settings for which a flag was given, but for the budget.
void Override(Suite& suite, const Options& options);
// The sweep file, if one was given, under the flags.
absl::StatusOr<Sweep> WantedSweep(const Options& options);
absl::StatusOr<Shard> WantedShard(const Options& options, const Sweep& sweep);

// For the commands that take no sweep.
absl::StatusOr<GeneratorSettings> WantedCases(const Options& options);
absl::StatusOr<std::vector<KnownIssue>> WantedIssues(const Options& options);
absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const Options& options, int jobs);
// The command that replays a case on the same target, up to its path.
std::string ReplayCommand(const Options& options);

}  // namespace tilefuzz::cli
