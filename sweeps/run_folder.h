// The folder in which a run leaves summary.json and its findings.
#pragma once

#include <filesystem>
#include <string>

#include "sweeps/run_state.h"

namespace tilefuzz {

class RunFolder {
 public:
  // If `path` is empty, a new folder under runs/. Refuses one that holds a run already.
  static absl::StatusOr<RunFolder> Create(const std::string& path);

  const std::filesystem::path& path() const { return path_; }

  // Each file is replaced atomically.
  absl::Status SaveSummary(const RunState& state) const;
  absl::Status SaveFinding(const RunState& state, const Finding& finding) const;

 private:
  explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace tilefuzz
