// The folder of a run. state.json is the run; all else there is made from it.
#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "sweeps/run_state.h"

namespace tilefuzz {

// While it lives, no other process can open the folder for writing.
class RunFolder {
 public:
  // If `path` is empty, a new folder under runs/. Refuses one that holds a run already.
  static absl::StatusOr<RunFolder> Create(const std::string& path);
  // Makes the folder if need be. It may hold a run.
  static absl::StatusOr<RunFolder> Open(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  bool holds_run() const;

  // Each file is replaced atomically, and the state goes to the disk before it does.
  absl::Status SaveState(const RunState& state) const;
  // summary.json and the findings' cases. Removes the cases of findings that are no more.
  absl::Status SaveResults(const RunState& state, std::span<const Finding> findings);

 private:
  using Lock = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  RunFolder(std::filesystem::path path, Lock lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::filesystem::path path_;
  Lock lock_;
  std::map<std::string, uint64_t> written_;  // A hash of each file, to write only what changes.
};

// Needs no lock: a run that is going on is read as it was last saved.
absl::StatusOr<RunState> LoadRun(const std::filesystem::path& folder);

}  // namespace tilefuzz
