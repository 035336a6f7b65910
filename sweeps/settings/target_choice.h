// A target as a user names it, with flags or in a sweep file.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sweeps/pool/target_pool.h"
#include "targets/target_names.h"

namespace tilefuzz {

struct TargetChoice {
  std::string name = std::string(kModelTarget);  // Or the path of a .py file.
  std::vector<std::string> faults;
  std::string python;
  std::string ttnn;  // A release.
  std::string ttsim;
  std::optional<std::chrono::milliseconds> timeout;
  std::string reset_command;
};

absl::Status CheckTargetChoice(const TargetChoice& choice);
absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const TargetChoice& choice, int jobs);

// The flags that choose it, quoted for a shell and each after a space.
std::string FlagsOf(const TargetChoice& choice);

}  // namespace tilefuzz
