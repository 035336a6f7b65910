// A run's output folder. state.json holds the results; every other file is derived from it.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/file_lock.h"
#include "sweeps/state/own_files.h"
#include "sweeps/state/run_state.h"

namespace tilefuzz {

inline constexpr const char* kJUnitFile = "junit.xml";
inline constexpr const char* kMarkdownFile = "report.md";
inline constexpr const char* kHtmlFile = "report.html";

// Locks the folder against other writers for its lifetime.
class RunFolder {
 public:
  // Fails if a new run there would overwrite another run or a user's file.
  static absl::Status CheckFree(const std::filesystem::path& path);
  // If `path` is empty, a new folder under runs/.
  static absl::StatusOr<RunFolder> Create(const std::string& path);
  // Opens a folder that already holds a run.
  static absl::StatusOr<RunFolder> Open(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  OwnFiles& files() { return files_; }

  // Fails if the user has changed a file that every save replaces.
  absl::Status CheckCanSave() const;

  // Files are replaced atomically, and the state is synced to disk first.
  absl::Status SaveState(const RunState& state) const;
  // Writes the reports, summary.json and the findings' cases, and removes the cases of findings
  // that no longer exist.
  absl::Status SaveResults(const RunState& state, std::span<const Finding> findings, Files reports);

 private:
  static absl::StatusOr<RunFolder> Lock(const std::filesystem::path& path);
  RunFolder(std::filesystem::path path, FileLock lock, OwnFiles files)
      : path_(std::move(path)), lock_(std::move(lock)), files_(std::move(files)) {}

  std::filesystem::path path_;
  FileLock lock_;
  OwnFiles files_;
};

// Whether it has a state.json, whatever that holds.
bool HoldsRun(const std::filesystem::path& folder);

// Needs no lock: a run that is going on is read as it was last saved.
absl::StatusOr<RunState> LoadRun(const std::filesystem::path& folder);

}  // namespace tilefuzz
