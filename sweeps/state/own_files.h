// The files that tilefuzz has written into a folder, which are the only ones that it may replace or
// delete there. A hidden file lists them, each with a hash of what it held.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "core/status.h"

namespace tilefuzz {

// Their contents, by their paths in the folder.
using Files = std::map<std::string, std::string>;

// The caller holds the folder's lock.
class OwnFiles {
 public:
  static absl::StatusOr<OwnFiles> Load(const std::filesystem::path& folder);

  bool has_list() const { return has_list_; }
  // Takes a file as it is now for ours, if it exists.
  void Claim(const std::string& name);

  // Fails if the file exists, and is not as we left it.
  absl::Status CheckReplaceable(const std::string& name) const;

  // Writes those that differ from what we last wrote. One that is not ours is left alone, and is
  // the error.
  absl::Status Write(const Files& files);

  // Deletes our files in subfolders, but for those that are `wanted`.
  void RemoveOthers(const Files& wanted);

 private:
  explicit OwnFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  absl::Status SaveList() const;

  std::filesystem::path folder_;
  bool has_list_ = false;
  // A file has two while it is being replaced.
  std::map<std::string, std::set<std::string>> hashes_;
};

}  // namespace tilefuzz
