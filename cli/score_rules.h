// tilefuzz score --explain
#pragma once

#include <span>
#include <string>

#include "cli/options.h"
#include "sweeps/score.h"
#include "sweeps/target_pool.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> ScoreRules(const Options& options, std::span<const std::string> faults,
                                      const TrialSettings& settings, TargetPool& pool);

}  // namespace tilefuzz::cli
