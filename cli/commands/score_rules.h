// tilefuzz score --explain
#pragma once

#include <span>
#include <string>

#include "cli/options.h"
#include "sweeps/pool/target_pool.h"
#include "sweeps/score/score.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> ScoreRules(const Options& options, std::span<const std::string> faults,
                                      const TrialSettings& settings, TargetPool& pool);

}  // namespace tilefuzz::cli
