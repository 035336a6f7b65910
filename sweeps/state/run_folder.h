// The folder of a run. state.json is the run; all else there is made from it.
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

// While it lives, no other process can open the folder for writing.
class RunFolder {
 public:
  // Fails if a new run there would meet another run, or a file of the user's.
  static absl::Status CheckFree(const std::filesystem::path& path);
  // If `path` is empty, a new folder under runs/.
  static absl::StatusOr<RunFolder> Create(const std::string& path);
  // One that holds a run.
  static absl::StatusOr<RunFolder> Open(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  OwnFiles& files() { return files_; }

  // Fails if the user has changed a file that every save replaces.
  absl::Status CheckCanSave() const;

  // Each file is replaced atomically, and the state goes to the disk before it does.
  absl::Status SaveState(const RunState& state) const;
  // The reports, summary.json and the findings' cases. Removes the cases of findings that are no
  // more.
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
