// Tracks the files that tilefuzz wrote into a folder, so that it never replaces or deletes a user's
// file. A hidden file lists them with hashes of their contents.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "core/status.h"

namespace tilefuzz {

// File contents, keyed by path within the folder.
using Files = std::map<std::string, std::string>;

// The caller holds the folder's lock.
class OwnFiles {
 public:
  static absl::StatusOr<OwnFiles> Load(const std::filesystem::path& folder);

  bool has_list() const { return has_list_; }
  // Marks the file, with its current contents, as written by tilefuzz. Does nothing if it is
  // absent.
  void Claim(const std::string& name);

  // Fails if the file exists, and is not as we left it.
  absl::Status CheckReplaceable(const std::string& name) const;

  // Writes the files that changed since the last write. A user's file is left alone and gives an
  // error.
  absl::Status Write(const Files& files);

  // Deletes our files in subfolders, except those in `wanted`.
  void RemoveOthers(const Files& wanted);

 private:
  explicit OwnFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  absl::Status SaveList() const;

  std::filesystem::path folder_;
  bool has_list_ = false;
  // A file has two hashes while it is being replaced.
  std::map<std::string, std::set<std::string>> hashes_;
};

}  // namespace tilefuzz
