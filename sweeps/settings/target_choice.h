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
  std::vector<std::string> op_files;
  std::string python;
  std::string ttnn;  // A release.
  std::string ttsim;
  std::optional<std::chrono::milliseconds> timeout;
  std::string reset_command;
};

absl::Status CheckTargetChoice(const TargetChoice& choice);
absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const TargetChoice& choice, int jobs);

// Adds their ops and configs to the list of ops. Returns the names of the ops that they are about.
absl::StatusOr<std::vector<std::string>> LoadOpFiles(const TargetChoice& choice);

// Whether the target's own file describes ops. It is imported to find out.
absl::StatusOr<bool> LoadOpsOfTarget(const TargetChoice& choice);

// Calls `load`, which reads something that may name an op which the target's own file describes.
// Those ops are added when the target starts, so the file is imported sooner only if `load` fails.
template <typename Load>
auto WithOpsOfTarget(const TargetChoice& choice, const Load& load) -> decltype(load()) {
  auto loaded = load();
  if (loaded.ok()) return loaded;
  ASSIGN_OR_RETURN(const bool has_ops, LoadOpsOfTarget(choice));
  return has_ops ? load() : std::move(loaded);
}

// The flags that choose it, quoted for a shell and each after a space.
std::string FlagsOf(const TargetChoice& choice);

}  // namespace tilefuzz
